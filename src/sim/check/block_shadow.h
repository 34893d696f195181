// What is undefined in one block's registers and memory, and in the device memory that it sees.
#pragma once

#include <unordered_map>

#include "sim/check/undefined_values.h"

namespace wg::sim {

// Bytes of one lane's access.
struct UndefinedBytes {
  ByteMask bytes = 0;
  UnwrittenRead source;
};

class BlockShadow {
 public:
  // By block. Those of a cluster reach each other's.
  using SharedMemories = std::unordered_map<uint64_t, OnChipShadow>;

  BlockShadow(uint64_t block, uint32_t warps, SharedMemories& all_shared, GlobalShadow& global, DryRunBudget& budget);

  UndefinedValues& registers(uint32_t warp) { return warps_[warp].registers; }
  OnChipShadow& local(uint32_t warp, uint32_t lane);
  OnChipShadow& shared;

  // Bytes that are out of bounds count as defined.
  Mask lanes_with_undefined(const Access& access);
  // Among the lane's `wanted` bytes. The source is the access itself, unless the bytes were stored undefined.
  UndefinedBytes read(const Access& access, uint32_t lane, ByteMask wanted);

  void define(const Access& access);
  // In device memory, they stay defined.
  void store_undefined(const Access& access, uint32_t lane, const UndefinedBytes& stored);

 private:
  struct WarpShadow {
    UndefinedValues registers;
    std::unique_ptr<PerLane<OnChipShadow>> local;
  };

  // Calls `use` with each lane that is in bounds, its address and its memory.
  template <class Use>
  void for_each_on_chip(const Access& access, Mask lanes, Use use);

  OnChipShadow& shared_of(const Access& access) {
    return access.owner == access.threads.block ? shared : all_shared_[access.owner];
  }

  SharedMemories& all_shared_;
  GlobalShadow& global_;
  std::vector<WarpShadow> warps_;
};

}  // namespace wg::sim
