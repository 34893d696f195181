// tensormap: device code changes a tensor map, and publishes it.
#include "sim/ops/asynchronous.h"
#include "sim/ops/control.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/tensor_boxes.h"

namespace wg::sim {
namespace {

// clang-format off
enum class MapField : uint8_t {
  address, rank, element, interleave, swizzle, atom, fill, box, size, step, stride
};
// clang-format on

struct FieldMode {
  MapField field : 4;
  uint8_t dimension : 4;
  ptx::Space space;
};

void set_field(TensorMap& map, FieldMode mode, uint64_t value) {
  const auto byte = static_cast<uint8_t>(std::min<uint64_t>(value, UINT8_MAX));
  switch (mode.field) {
    case MapField::address: map.address = value; break;
    case MapField::rank: map.highest_dimension = byte; break;
    case MapField::element: map.element = TensorElement{byte}; break;
    case MapField::interleave: map.interleave = byte; break;
    case MapField::swizzle: map.swizzle = TensorSwizzle{byte}; break;
    case MapField::atom: map.atom = SwizzleAtom{byte}; break;
    case MapField::fill: map.fills_with_nan = byte; break;
    case MapField::box: map.box[mode.dimension] = std::min<uint64_t>(value, UINT16_MAX); break;
    case MapField::size: map.sizes[mode.dimension] = value; break;
    case MapField::step: map.steps[mode.dimension] = byte; break;
    // The last dimension has no stride above it.
    case MapField::stride:
      if (mode.dimension < map.strides.size()) map.strides[mode.dimension] = value;
  }
}

// Slots: the map's address, and the new value. The store's counter is the next.
[[gnu::noinline]] void replace_field(const Op* op, Warp& warp) {
  const auto mode = std::bit_cast<FieldMode>(op->mode);
  using Pieces = std::array<std::array<std::byte, piece_bytes>, sizeof(TensorMap) / piece_bytes>;
  for (const uint32_t lane : Lanes(warp.active)) {
    Pieces pieces;
    Request request(mode.space, AccessKind::load, piece_bytes, lowest_bits(pieces.size()), op->counter);
    request.issuer = lane;
    for (uint32_t i = 0; i < warp_size; ++i)
      request.addresses[i] = read_lane<uint64_t>(warp, op->slot[0], lane) + i * piece_bytes;
    const Targets sources = locate(op, warp, request);
    for (uint32_t i = 0; i < pieces.size(); ++i) sources.read<piece_bytes>(i, &pieces[i]);

    // Triton builds a map from zeros.
    TensorMap map = pieces == Pieces{} ? TensorMap() : std::bit_cast<TensorMap>(pieces);
    require_our_map(op, warp, lane, map);
    set_field(map, mode, read_lane<uint64_t>(warp, op->slot[1], lane));
    pieces = std::bit_cast<Pieces>(map);

    request.kind = AccessKind::store;
    ++request.counter;
    const Targets destinations = locate(op, warp, request);
    for (uint32_t i = 0; i < pieces.size(); ++i) destinations.write<piece_bytes>(i, &pieces[i]);
  }
}

void decode_replace(Decoder& d) {
  d.expect_one({"tile"});
  d.expect_one({"b1024"});
  const auto field = static_cast<MapField>(
      d.expect_one({"global_address", "rank", "elemtype", "interleave_layout", "swizzle_mode", "swizzle_atomicity",
                    "fill_mode", "box_dim", "global_dim", "element_stride", "global_stride"}));
  const bool has_dimension = field >= MapField::box;
  const uint64_t dimension = has_dimension ? d.literal(1) : 0;
  d.require(dimension < TensorMap::most_dimensions, "its dimension");
  const Address address = d.address(0, d.space());
  const Value value = d.to_width(d.in(has_dimension ? 2 : 1, d.type()), Width::wide);
  const uint32_t counter = d.new_access({.counted = false});
  d.new_access({.kind = AccessKind::store});
  d.emit({.run = handler_for<replace_field>,
          .sources = {d.to_width(d.whole_address(address), Width::wide), value},
          .mode = std::bit_cast<uint16_t>(FieldMode{field, static_cast<uint8_t>(dimension), address.space}),
          .counter = counter});
}

// The warp makes one copy. Slots: the destination and the source. The store's counter is the next.
[[gnu::noinline]] void publish_map(const Op* op, Warp& warp) {
  const uint32_t lane = first_lane(warp.active);
  const BulkRoute route{ptx::Space::global, ptx::Space::shared, op->counter, op->counter + 1};
  PieceMover mover(op, warp, lane, route);
  for (uint32_t at = 0; at < sizeof(TensorMap); at += piece_bytes)
    mover.add(read_lane<uint64_t>(warp, op->slot[0], lane) + at, read_lane<uint32_t>(warp, op->slot[1], lane) + at);
  mover.flush();
}

}  // namespace

void decode_tensormap(Decoder& d) {
  if (d.expect_one({"replace", "cp_fenceproxy"}) == 0) return decode_replace(d);
  d.accept_rest();
  d.require(d.literal(2) == sizeof(TensorMap), "its size");
  sync_whole_warp(d);
  const uint32_t counter = d.new_access({.counted = false});
  d.new_access({.kind = AccessKind::store, .uses_l1 = false});
  d.emit({.run = handler_for<publish_map>,
          .sources = {d.whole_address(d.address(0, ptx::Space::global)),
                      d.whole_address(d.address(1, ptx::Space::shared))},
          .counter = counter});
  observe_whole_warp(d);
}

}  // namespace wg::sim
