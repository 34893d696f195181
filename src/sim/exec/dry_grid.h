// Runs the blocks of a dry run, the most telling ones first, or else the parts that it is given.
#pragma once

#include "sim/exec/block_signature.h"
#include "sim/exec/private_memory.h"
#include "sim/exec/worker.h"

namespace wg::sim {

class DryGrid {
 public:
  DryGrid(Grid& grid, DryRunBudget& its_budget, const DryRunParts& parts);

  DryRunResult run();

  DryRunBudget& budget;
  PrivateMemory memory;
  std::vector<Op> ops;  // The Program's, but for their handlers once operations are traced.
  uint64_t stores = 0;  // To global memory. While they go on, blocks that wait are taken to wait for each other.
  BlockSignature* const signature;

 private:
  // What stands in for the handler of a shared load or store, with a signature.
  struct Unobserved {
    Handler run;
    const void* instruction;
    Slot addresses;
    bool has_fixed_addresses;
  };

  static const Op* run_unobserved(const Op* op, Warp& warp);
  void leave_shared_unobserved();
  bool has_sampled_enough() const;
  std::optional<uint64_t> next_cluster();
  void run_blocks();
  void run_parts();
  void start(uint64_t number);
  void advance(std::unique_ptr<Cluster> cluster);

  Grid& grid_;
  const DryRunParts& parts_;
  std::vector<Unobserved> unobserved_;  // By Op::counter.
  Worker worker_;
  std::vector<uint64_t> first_clusters_;
  uint64_t next_in_order_ = 0;
  std::vector<std::unique_ptr<Cluster>> waiting_;
  std::vector<std::unique_ptr<Cluster>> spare_;
  DryRunResult result_;
};

// The handler that ends each segment of an observed Program. Its immediate is the number of instructions, and its mode
// is 1 unless they only jump or exit.
const Op* run_spend(const Op* op, Warp& warp);

}  // namespace wg::sim
