#include "sim/check/block_shadow.h"

namespace wg::sim {

BlockShadow::BlockShadow(uint64_t block, uint32_t warps, SharedMemories& all_shared, GlobalShadow& global,
                         DryRunBudget& budget)
    : shared(all_shared[block]), all_shared_(all_shared), global_(global) {
  warps_.reserve(warps);
  while (warps_.size() < warps) warps_.push_back({UndefinedValues(budget)});
}

OnChipShadow& BlockShadow::local(uint32_t warp, uint32_t lane) {
  auto& lanes = warps_[warp].local;
  if (!lanes) lanes = std::make_unique<PerLane<OnChipShadow>>();
  return (*lanes)[lane];
}

template <class Use>
void BlockShadow::for_each_on_chip(const Access& access, Mask lanes, Use use) {
  const Warp& warp = access.operation->warp();
  const bool is_shared = access.space == ptx::Space::shared;
  const uint32_t size = is_shared ? warp.shared_bytes : warp.local.size();
  for (const uint32_t lane : Lanes(lanes)) {
    const uint64_t address = access.address(lane);
    if (address + access.bytes <= size) use(lane, address, is_shared ? shared_of(access) : local(warp.index, lane));
  }
}

Mask BlockShadow::lanes_with_undefined(const Access& access) {
  Mask lanes = 0;
  if (access.space == ptx::Space::global) {
    for (const uint32_t lane : Lanes(global_.was_written(access) ? 0 : access.threads.lanes))
      lanes |= Mask{global_.unwritten(access.address(lane), access.bytes) != 0} << lane;
  } else if (access.space == ptx::Space::local ||
             !shared_of(access).is_defined_up_to(access.operation->warp().shared_bytes)) {
    for_each_on_chip(access, access.threads.lanes, [&](uint32_t lane, uint32_t address, OnChipShadow& memory) {
      lanes |= Mask{memory.undefined(address, access.bytes) != 0} << lane;
    });
  }
  return lanes;
}

UndefinedBytes BlockShadow::read(const Access& access, uint32_t lane, ByteMask wanted) {
  UndefinedBytes found;
  const UnwrittenRead* earlier = nullptr;
  if (access.space == ptx::Space::global) {
    found.bytes = global_.unwritten(access.address(lane), access.bytes) & wanted;
    // Fresh memory is zero, so anything else has been written, by whatever means.
    for (const uint32_t byte : Lanes(found.bytes)) {
      if (access.old_value(lane)[byte] != std::byte{}) return {};
    }
  } else {
    for_each_on_chip(access, lane_bit(lane), [&](uint32_t /*lane*/, uint32_t address, OnChipShadow& memory) {
      found.bytes = memory.undefined(address, access.bytes) & wanted;
      if (found.bytes != 0) earlier = memory.source_of(address + std::countr_zero(found.bytes));
    });
  }
  if (found.bytes == 0) return {};
  found.source =
      earlier ? *earlier
              : UnwrittenRead{access.threads.instruction, access.address(lane) + std::countr_zero(found.bytes),
                              static_cast<uint16_t>(access.threads.warp * warp_size + lane), access.space, access.kind};
  return found;
}

void BlockShadow::define(const Access& access) {
  if (access.space == ptx::Space::global) {
    if (global_.was_written(access)) return;
    if (access.stride == access.bytes) return global_.write_range(access.address(0), warp_size * access.bytes);
    for (const uint32_t lane : Lanes(access.threads.lanes)) global_.write(access.address(lane), access.bytes);
  } else if (access.space == ptx::Space::local ||
             !shared_of(access).is_defined_up_to(access.operation->warp().shared_bytes)) {
    for_each_on_chip(access, access.threads.lanes, [&](uint32_t /*lane*/, uint32_t address, OnChipShadow& memory) {
      memory.define(address, access.bytes);
    });
  }
}

void BlockShadow::store_undefined(const Access& access, uint32_t lane, const UndefinedBytes& stored) {
  if (access.space == ptx::Space::global || stored.bytes == 0) return;
  for_each_on_chip(access, lane_bit(lane), [&](uint32_t /*lane*/, uint32_t address, OnChipShadow& memory) {
    memory.store_undefined(address, stored.bytes, stored.source);
  });
}

}  // namespace wg::sim
