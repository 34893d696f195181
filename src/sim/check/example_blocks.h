// Chooses one block for each signature, in a dry run that does not observe shared memory.
#pragma once

#include <unordered_map>

#include "sim/dry_run.h"
#include "sim/exec/block_signature.h"

namespace wg::sim {

// It adds to the signature all that orders accesses. It throws DryRunBudget::Stop if few blocks are alike.
class ExampleBlocks final : public Observer {
 public:
  void on_block_begin(uint64_t /*block*/, std::span<const SharedVariable> /*variables*/) override { signature = {}; }
  void on_block_end(uint64_t block) override {
    if (signature.uses_shared) examples.try_emplace(signature.value, block);
    if (examples.size() > 8 + ++blocks_ / 4) throw DryRunBudget::Stop{};
  }
  void absorb(Observer& other) override { examples.merge(static_cast<ExampleBlocks&>(other).examples); }

  void on_exit(const Threads& threads) override { signature.add(threads); }
  void on_fence(const Threads& threads) override { signature.add(threads); }
  void on_barrier_arrive(const Threads& threads, BarrierUse use) override { add(threads, use.id << 8 | use.warps); }
  void on_warp_barrier(const Threads& threads, Mask members) override { add(threads, members); }
  void on_mbarrier(const Threads& threads, MbarrierAction /*action*/, SharedAddress address, bool completed) override {
    add(threads, uint64_t{address.offset} << 1 | uint64_t{completed});
  }
  void on_async_commit(const Threads& threads, Engine /*engine*/) override { signature.add(threads); }
  void on_async_wait(const Threads& threads, Engine /*engine*/, uint32_t left) override { add(threads, left); }

  BlockSignature signature;
  std::unordered_map<uint64_t, uint64_t> examples;  // By signature.

 private:
  void add(const Threads& threads, uint64_t detail) {
    signature.add(threads);
    signature.add(detail);
  }

  uint64_t blocks_ = 0;
};

}  // namespace wg::sim
