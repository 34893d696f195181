// The race detector's record of a launch's global memory and of each running block's shared memory.
//
// Most reads are of memory that nothing writes: a kernel's input, or a tile between two barriers. They are only logged,
// and get their records if a write comes after all. So are the atomics on a histogram in shared memory.
#pragma once

#include "sim/check/access_log.h"
#include "sim/check/check.h"
#include "sim/check/part_uses.h"

namespace wg::sim {

// An allocation, or a block's shared memory since its last barrier.
struct Region {
  uint64_t address = 0;
  uint64_t size = 0;
  bool is_written = false;  // Then nothing is logged.
  AccessLog log;
};

struct SharedShadow {
  struct Line {
    ShadowLine accesses;
    LineMask written = 0;  // By this block. The rest holds garbage on a GPU, so no store to it repeats its value.
    uint32_t block = UINT32_MAX;
    AccessTime barrier = 0;  // Records before this one have been dropped.
  };

  Region region{.size = UINT32_MAX};
  std::vector<Line> lines;
  bool outlasts_barriers =
      false;  // Copies, or other blocks of the cluster, may be using it across the block's barriers.
  std::optional<uint32_t> owner;  // Only in a cluster, as Stamp::block.
};

class ShadowMemory {
 public:
  ShadowMemory(const CheckedLaunch& launch, const std::vector<uint64_t>& block_numbers);

  // `record` describes the whole request. `polls`: it is a load that waits for a flag.
  void add(const Access& access, const AccessRecord& record, bool polls, const BlockOrder& order, SharedShadow& shared);

  // As Observer::on_part_end and Observer::absorb.
  void end_part();
  void absorb(ShadowMemory& other);

 private:
  struct Context {
    ptx::Space space;
    const BlockOrder& order;
    SharedShadow& shared;
  };

  Region* region_of(const Access& access, uint32_t lane);
  bool try_to_log(Region& region, const Access& access, const AccessRecord& record, const Context& context);
  void note_writes(const Access& access, const Context& context);
  void record_log(Region& region, const Context& context);
  LineChecker checker_for(uint64_t number, const Context& context);
  void store(const Access& access, const AccessRecord& record, const LineChecker& checker, SharedShadow& shared);

  Findings& findings_;
  DryRunBudget& budget_;
  const std::vector<uint64_t>& block_numbers_;
  size_t most_logged_loads_;
  DryRunKind kind_;
  PartUses finished_parts_;
  AddressMap<ShadowLine, 16> global_;
  std::map<uint64_t, Region> regions_;  // By address.
  std::vector<Region*> last_regions_;   // By Access::index.
};

}  // namespace wg::sim
