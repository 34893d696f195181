// cp.async.bulk and cp.reduce.async.bulk, with a tensor map or without, and what else writes shared memory in bulk.
#include "sim/exec/cluster.h"
#include "sim/exec/windows.h"
#include "sim/ops/asynchronous.h"
#include "sim/ops/lanewise.h"
#include "sim/ops/mbarriers.h"
#include "sim/ops/tensor_boxes.h"

namespace wg::sim {
namespace {

using ptx::Space;

struct BulkOperation {
  // Where each is among the slots. Only the addresses are wide. A box's coordinates and then its offsets follow.
  enum Operand : uint8_t { to, from, size, mbarrier, blocks, byte_mask, first_coordinate };

  BulkRoute route;
  uint32_t shared_traffic = 0;  // Accesses.
  std::optional<uint32_t> signal;
  bool multicasts = false;
  bool has_source = true;  // Otherwise it writes zeros.
  std::optional<BoxMode> box_mode;
  uint32_t dimensions = 0;
  uint32_t coordinates = 0;
  std::vector<Slot> slots;
};

// One thread's.
class IssuedBulk {
 public:
  IssuedBulk(const Op* op, Warp& warp, uint32_t lane) : op_(op), warp_(warp), lane_(lane) {}

  void run() {
    route_.byte_mask = word(BulkOperation::byte_mask);
    if (bulk_.multicasts) route_.blocks = multicast_blocks();
    if (bulk_.multicasts && route_.blocks == 0) return;
    const uint32_t bytes = bulk_.box_mode ? copy_box(op_, warp_, lane_, box(), route_) : copy_range();
    count_async_shared(warp_, bulk_.shared_traffic, bytes * std::max(count_lanes(route_.blocks), 1U));
    if (!bulk_.signal) return;
    const uint32_t mbarrier = word(BulkOperation::mbarrier);
    if (!bulk_.multicasts) complete_transaction(op_, warp_, lane_, *bulk_.signal, mbarrier, bytes);
    for (const uint32_t rank : Lanes(route_.blocks))
      complete_transaction(op_, warp_, lane_, *bulk_.signal, address_in_block(rank, mbarrier), bytes);
  }

 private:
  uint32_t word(size_t operand) const { return read_lane<uint32_t>(warp_, bulk_.slots[operand], lane_); }
  uint64_t address(size_t operand) const { return read_lane<uint64_t>(warp_, bulk_.slots[operand], lane_); }

  // A mask of all ones stands for the whole cluster.
  Mask multicast_blocks() const {
    constexpr Mask all = 0xffff;
    const Mask named = word(BulkOperation::blocks) & all;
    return named == all ? lowest_bits(warp_.block->cluster.size()) : named;
  }

  TensorBox box() const {
    const bool loads = route_.from == Space::global;
    TensorBox found{address(loads ? BulkOperation::from : BulkOperation::to), *bulk_.box_mode, bulk_.dimensions,
                    static_cast<uint32_t>(address(loads ? BulkOperation::to : BulkOperation::from))};
    size_t operand = BulkOperation::first_coordinate;
    for (size_t i = 0; i < bulk_.coordinates; ++i) found.start[i] = static_cast<int32_t>(word(operand++));
    for (size_t i = 0; operand < bulk_.slots.size(); ++i) found.offsets[i] = word(operand++);
    return found;
  }

  uint32_t copy_range() const {
    const uint32_t bytes = word(BulkOperation::size), piece = bulk_.has_source ? piece_bytes : piece_bytes / 2;
    if (bytes % piece != 0)
      fail(op_, warp_, lane_bit(lane_), FaultKind::trap,
           format("{} bytes in bulk are not a multiple of {}", bytes, piece));
    const uint64_t to = address(BulkOperation::to), from = address(BulkOperation::from);
    PieceMover mover(op_, warp_, lane_, route_);
    for (uint32_t at = 0; at < bytes; at += piece)
      mover.add(to + at, bulk_.has_source ? std::optional(from + at) : std::nullopt, piece);
    mover.flush();
    return bytes;
  }

  const Op* op_;
  Warp& warp_;
  uint32_t lane_;
  const BulkOperation& bulk_ = op_->detail<BulkOperation>();
  BulkRoute route_ = bulk_.route;
};

[[gnu::noinline]] void issue_bulk(const Op* op, Warp& warp) {
  for (const uint32_t lane : Lanes(warp.active)) IssuedBulk(op, warp, lane).run();
}

class BulkDecoder {
 public:
  BulkDecoder(Decoder& decoder, Space to, Space from)
      : operands(BulkOperation::first_coordinate, decoder.kernel.constant(Width::narrow, 0)), d_(decoder) {
    bulk.route.to = to;
    bulk.route.from = from;
    operands[BulkOperation::from] = d_.kernel.constant(Width::wide, 0);
    operands[BulkOperation::byte_mask] = d_.kernel.constant(Width::narrow, 0xffff);
  }

  // A generic address of shared memory has the shared one in its low half.
  Value address(size_t index, Space space, Width width = Width::wide) const {
    return d_.to_width(d_.whole_address(d_.address(index, space)), width);
  }

  // [map, {coordinates}]
  Value tensor(size_t index) {
    const ptx::Operand& bracket = d_.operand(index);
    d_.require(bracket.kind == ptx::Operand::Kind::address && bracket.elements.size() == 2,
               "an operand that is not a tensor");
    const ptx::Operand& list = bracket.elements[1];
    const auto given = list.kind == ptx::Operand::Kind::list ? std::span(list.elements) : std::span(&list, 1);
    d_.require(given.size() == bulk.coordinates, "a vector of the wrong length");
    for (const ptx::Operand& coordinate : given) operands.push_back(d_.in(coordinate, ptx::s32));
    return d_.whole_address({Space::generic, d_.in(bracket.elements[0], ptx::b64), bracket.offset});
  }

  void signal(size_t index, Space space) {
    operands[BulkOperation::mbarrier] = address(index, space, Width::narrow);
    bulk.signal = new_mbarrier_access(d_);
  }

  void emit(Engine engine) {
    const auto access_to = [&](Space space, AccessKind kind) {
      const bool is_global = space == Space::global;
      return d_.new_access(
          {.kind = kind, .engine = engine, .counted = is_global, .outside_lsu = is_global, .uses_l1 = false});
    };
    bulk.route.load = access_to(bulk.route.from, AccessKind::load);
    bulk.route.store = access_to(bulk.route.to, bulk.route.reduction ? AccessKind::reduction : AccessKind::store);
    bulk.shared_traffic = d_.new_access({.outside_lsu = true, .uses_l1 = false});
    BulkOperation& kept = d_.kernel.keep(bulk);
    d_.emit({.form = {Opcode::cp},
             .run = handler_for<issue_bulk>,
             .sources = operands,
             .immediate = as_immediate(kept),
             .all_slots = &kept.slots});
  }

  BulkOperation bulk{};
  std::vector<Value> operands;

 private:
  Decoder& d_;
};

// False for a copy without a tensor map.
bool accept_box(Decoder& d, BulkOperation& bulk) {
  if (!d.accept("tensor")) return false;
  bulk.dimensions = d.expect_one({"1d", "2d", "3d", "4d", "5d"}) + 1;
  d.accept("tile");
  d.accept("cta_group::1");
  bulk.box_mode = d.accept_one({"im2col", "im2col_no_offs"})          ? BoxMode::im2col
                  : d.accept_one({"tile::gather4", "tile::scatter4"}) ? BoxMode::four_rows
                                                                      : BoxMode::tile;
  d.require(bulk.box_mode != BoxMode::im2col || bulk.dimensions >= 3, "its dimensions");
  d.require(bulk.box_mode != BoxMode::four_rows || bulk.dimensions == 2, "its dimensions");
  bulk.coordinates = bulk.box_mode == BoxMode::four_rows ? 5 : bulk.dimensions;
  return true;
}

Atomic accept_bulk_reduction(Decoder& d, bool has_map) {
  d.accept("noftz");
  const Update update = accept_update(d);
  const ptx::Type type = has_map ? ptx::u32 : d.type();
  d.require(update < Update::exch && is_update_of(update, type), "its type");
  return {update, type};
}

}  // namespace

void decode_bulk_copy(Decoder& d, bool reduces) {
  if (decode_async_group(d, Engine::bulk_to_global) || d.accept("prefetch")) return d.accept_rest();
  d.accept("L2::cache_hint");
  const Space to = d.space(), from = d.space();
  const bool to_global = d.expect_one({"mbarrier::complete_tx::bytes", "bulk_group"}) == 1;
  BulkDecoder copy(d, to, from);
  const bool has_map = accept_box(d, copy.bulk);
  d.require(to == (to_global ? Space::global : Space::shared) &&
                (from == (to_global ? Space::shared : Space::global) || (from == Space::shared && !has_map)),
            "its state spaces");
  if (reduces) copy.bulk.route.reduction = accept_bulk_reduction(d, has_map);

  copy.operands[BulkOperation::to] = has_map && to_global ? copy.tensor(0) : copy.address(0, to);
  copy.operands[BulkOperation::from] = has_map && !to_global ? copy.tensor(1) : copy.address(1, from);
  size_t next = 2;
  if (!has_map) copy.operands[BulkOperation::size] = d.in(next++, ptx::b32);
  if (!to_global) copy.signal(next++, Space::shared);
  if (!to_global && copy.bulk.box_mode == BoxMode::im2col)
    std::ranges::copy(d.ins(next++, ptx::b16, copy.bulk.dimensions - 2), std::back_inserter(copy.operands));
  copy.bulk.multicasts = d.accept("multicast::cluster");
  if (copy.bulk.multicasts) copy.operands[BulkOperation::blocks] = d.in(next, ptx::b16);
  if (d.accept("cp_mask")) copy.operands[BulkOperation::byte_mask] = d.in(d.operand_count() - 1, ptx::b16);
  copy.emit(to_global ? Engine::bulk_to_global : Engine::bulk_to_shared);
}

void decode_bulk_fill(Decoder& d) {
  d.accept("weak");
  BulkDecoder fill(d, Space::shared, Space::shared);
  fill.bulk.has_source = false;
  fill.operands[BulkOperation::to] = fill.address(0, d.space());
  fill.operands[BulkOperation::size] = d.in(1, ptx::b32);
  fill.emit(Engine::thread);
}

void decode_cancel_response(Decoder& d) {
  const Space space = d.space();
  BulkDecoder response(d, Space::shared, Space::shared);
  response.bulk.has_source = false;
  response.bulk.multicasts = d.accept("multicast::cluster::all");
  d.accept_rest();
  response.operands[BulkOperation::to] = response.address(0, space);
  response.operands[BulkOperation::size] = d.kernel.constant(Width::narrow, piece_bytes);
  response.operands[BulkOperation::blocks] = d.kernel.constant(Width::narrow, 0xffff);
  response.signal(1, space);
  response.emit(Engine::thread);
}

}  // namespace wg::sim
