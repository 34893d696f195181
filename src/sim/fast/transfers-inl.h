// The handlers of loads and stores. Whatever is unusual goes to the plain ones.

namespace wg::sim::HWY_NAMESPACE {

// A structure among the kernel's parameters is read through a pointer, which all lanes share. Null for any other.
HWY_INLINE const std::byte* find_parameter(const Warp& warp, Pointers addresses, uint32_t bytes) {
  const uint64_t first = addresses.row[first_lane(warp.active)], offset = addresses.at(first) - parameter_window;
  const std::span<const std::byte> parameters = warp.block->grid.config.parameters;
  const bool is_inside = offset < parameters.size() && offset + bytes <= parameters.size() && offset % bytes == 0;
  return is_inside && follows(addresses.row, first, no_offsets<uint64_t>.data(), warp.active) ? &parameters[offset]
                                                                                              : nullptr;
}

template <class Move>
HWY_NOINLINE const Op* load_parameter(const Op* op, Warp& warp) {
  const std::byte* from = find_parameter(warp, {warp.row<uint64_t>(op->slot[Move::count]), op->immediate}, Move::bytes);
  if (!from) return run_load(op, warp);
  Move::broadcast(op, warp, from);
  return run_next(op, warp);
}

template <AccessKind kind>
const Op* transfer_local(const Op* op, Warp& warp) {
  const uint32_t* addresses = warp.row<uint32_t>(op->slot[std::bit_cast<TransferMode>(op->mode).elements]);
  if (try_local<kind>(op, warp, addresses, op->immediate)) return run_next(op, warp);
  return kind == AccessKind::load ? run_load(op, warp) : run_store(op, warp);
}

template <AccessKind kind>
HWY_NOINLINE void transfer_elsewhere(const Op* op, Warp& warp, const Placement& placement) {
  const auto mode = std::bit_cast<TransferMode>(op->mode);
  PerLane<uint32_t> offsets;
  if (mode.space == ptx::Space::generic &&
      narrow_addresses({placement.cache->known->addresses.data(), op->immediate}, local_window, warp.active, offsets) &&
      try_local<kind>(op, warp, offsets.data(), 0)) {
    return;
  }
  Request request(mode.space, kind, mode.bytes(), warp.active, op->counter);
  request.set_addresses(placement, op->immediate);
  transfer(op, warp, request);
}

template <class Move>
HWY_NOINLINE const Op* transfer_unplaced(const Op* op, Warp& warp, const Placement& placement) {
  const bool may_be_parameter = Move::loads && std::bit_cast<TransferMode>(op->mode).space == ptx::Space::generic;
  const Pointers addresses{placement.cache->known->addresses.data(), op->immediate};
  if (const std::byte* from = may_be_parameter ? find_parameter(warp, addresses, Move::bytes) : nullptr)
    Move::broadcast(op, warp, from);
  else
    transfer_elsewhere<Move::kind>(op, warp, placement);
  return run_next(op, warp);
}

// Slots: the elements, then the group's Placement. The immediate is the member's offset.
template <class Move>
const Op* transfer_placed(const Op* op, Warp& warp) {
  const Placement& placement = *warp.row<Placement>(op->slot[Move::count]);
  if (HWY_UNLIKELY(placement.layout == LaneLayout::unplaced)) return transfer_unplaced<Move>(op, warp, placement);
  warp.counters.on_handled_move(op->counter, placement.layout);
  if (std::bit_cast<TransferMode>(op->mode).space != ptx::Space::shared) warp.counters.take_turn();
  Move::move(op, warp, placement, op->immediate);
  return run_next(op, warp);
}

template <class Move>
HWY_NOINLINE void move_shared_alone(const Op* op, Warp& warp) {
  Request request(ptx::Space::shared, Move::kind, Move::bytes, warp.active, op->counter);
  const SharedAddresses addresses{{warp.row<uint32_t>(op->slot[Move::count])}, static_cast<uint32_t>(op->immediate)};
  if (Placement placement; place_alone(warp, request, addresses, placement)) return Move::move(op, warp, placement, 0);
  request.set_addresses(warp, op->slot[Move::count], op->immediate);
  transfer(op, warp, request);
}

}  // namespace wg::sim::HWY_NAMESPACE
