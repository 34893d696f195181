// ldmatrix and its kin, and the table of all tensor core instructions.
#include "sim/ops/matrices.h"

#include <algorithm>

#include "sim/exec/access.h"
#include "sim/exec/block.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"

namespace wg::sim {
namespace {

void decode_wmma(Decoder& d) {
  accept_whole_warp(d);
  const uint32_t action = d.expect_one({"load", "store", "mma"});
  action == 2 ? decode_wmma_mma(d) : decode_wmma_transfer(d, action == 0 ? AccessKind::load : AccessKind::store);
}

struct TileMode {
  uint8_t tiles : 3;
  uint8_t transposes : 5;
  ptx::Space space;
};

// True, and counted, if the rows are in the block's shared memory and no two of a tile are in the same banks.
bool count_if_free_of_conflicts(const Op* op, const Warp& warp, const uint32_t* addresses, uint32_t tiles) {
  const auto offset = static_cast<uint32_t>(op->immediate);
  for (uint32_t tile = 0; tile < tiles; ++tile) {
    uint32_t banks = 0, all_bits = 0, highest = 0;
    for (uint32_t row = 0; row < tile_rows; ++row) {
      const uint32_t address = addresses[tile * tile_rows + row] + offset;
      banks |= 1U << address / tile_row_bytes % tile_rows;
      all_bits |= address;
      highest = std::max(highest, address);
    }
    if (banks != lowest_bits(tile_rows) || all_bits % tile_row_bytes != 0 ||
        uint64_t{highest} + tile_row_bytes > warp.shared_bytes)
      return false;
  }
  warp.counters.on_shared(op->counter, {tiles});
  return true;
}

template <AccessKind kind, class Move>
void move_tiles(const Op* op, const Warp& warp, TileMode mode, Move move_row) {
  for (uint32_t i = 0; i < mode.tiles; ++i) {
    Tile &held = *warp.row<Tile>(op->slot[i]), turned;
    if (kind == AccessKind::store && mode.transposes) turned = transposed_halves(held);
    Tile& rows = mode.transposes ? turned : held;
    for (uint32_t row = 0; row < tile_rows; ++row) move_row(i * tile_rows + row, &rows[row * 4]);
    if (kind == AccessKind::load && mode.transposes) held = transposed_halves(turned);
  }
}

// Slots: a register for each tile, then the addresses, of which each tile's rows have eight lanes'.
template <AccessKind kind>
[[gnu::noinline]] void transfer_tiles(const Op* op, Warp& warp) {
  require_whole_warp(op, warp);
  const auto mode = std::bit_cast<TileMode>(op->mode);
  Request request(mode.space, kind, tile_row_bytes, lowest_bits(mode.tiles * tile_rows), op->counter);
  request.set_addresses(warp, op->slot[mode.tiles], op->immediate);
  const Targets targets = locate(op, warp, request);
  move_tiles<kind>(op, warp, mode, [&](uint32_t lane, void* row) {
    kind == AccessKind::load ? targets.read<tile_row_bytes>(lane, row) : targets.write<tile_row_bytes>(lane, row);
  });
}

template <AccessKind kind>
[[gnu::noinline]] WG_FOR_AVX2 void transfer_tiles_quickly(const Op* op, Warp& warp) {
  const auto mode = std::bit_cast<TileMode>(op->mode);
  // A copy, since a result may take their place.
  const PerLane<uint32_t> addresses = *warp.row<PerLane<uint32_t>>(op->slot[mode.tiles]);
  if (warp.observer || warp.active != all_lanes || mode.space != ptx::Space::shared ||
      !count_if_free_of_conflicts(op, warp, addresses.data(), mode.tiles))
    return transfer_tiles<kind>(op, warp);
  move_tiles<kind>(op, warp, mode,
                   [&, shared = warp.shared, offset = static_cast<uint32_t>(op->immediate)](uint32_t lane, void* row) {
                     std::byte* const place = shared + (addresses[lane] + offset);
                     kind == AccessKind::load ? std::memcpy(row, place, tile_row_bytes)
                                              : std::memcpy(place, row, tile_row_bytes);
                   });
}

void accept_tile_form(Decoder& d) {
  accept_whole_warp(d);
  d.expect_one({"m8n8"});
  d.expect_one({"b16"});
}

template <AccessKind kind>
void decode_tile_transfer(Decoder& d) {
  accept_tile_form(d);
  const auto tiles = static_cast<uint8_t>(1 << d.expect_one({"x1", "x2", "x4"}));
  const bool transposes = d.accept("trans");
  const ptx::Space space = d.space();
  sync_whole_warp(d);
  const Address address = d.address(kind == AccessKind::load ? 1 : 0, space);
  ir::Instruction instruction{.run = {handler_for<transfer_tiles<kind>>, handler_for<transfer_tiles_quickly<kind>>},
                              .immediate = address.offset,
                              .mode = std::bit_cast<uint16_t>(TileMode{tiles, transposes, address.space}),
                              .counter = d.new_access({.kind = kind})};
  if (kind == AccessKind::load)
    instruction.results = d.outs(0, ptx::b32, tiles);
  else
    instruction.sources = d.ins(1, ptx::b32, tiles);
  instruction.sources.push_back(address.base);
  d.emit(std::move(instruction));
  observe_whole_warp(d);
}

const Op* run_movmatrix(const Op* op, Warp& warp) {
  require_whole_warp(op, warp);
  *warp.row<Tile>(op->slot[0]) = transposed_halves(*warp.row<Tile>(op->slot[1]));
  return run_next(op, warp);
}

void decode_movmatrix(Decoder& d) {
  accept_tile_form(d);
  d.expect_one({"trans"});
  sync_whole_warp(d);
  d.emit({.run = run_movmatrix, .results = {d.out(0, ptx::b32)}, .sources = {d.in(1, ptx::b32)}});
}

}  // namespace

void require_whole_warp(const Op* op, const Warp& warp) {
  if (warp.active != all_lanes)
    fail(op, warp, warp.active, FaultKind::trap, "a matrix instruction needs all 32 threads of its warp");
}

bool accept_row_major(Decoder& d) { return d.expect_one({"row", "col"}) == 0; }

void accept_whole_warp(Decoder& d) {
  d.accept("sync");
  d.accept("aligned");
}

size_t length_of(const ptx::Operand& operand) { return std::max<size_t>(operand.elements.size(), 1); }

void add_fragment(Decoder& d, size_t operand, const Fragment& fragment, std::vector<Value>& sources) {
  const std::vector<Value> values = d.ins(operand, fragment.register_type(), length_of(d.operand(operand)));
  d.require(values.size() >= fragment.registers, "a vector of the wrong length");
  sources.insert(sources.end(), values.begin(), values.begin() + fragment.registers);
}

void decode_matrix(Decoder& d) {
  switch (d.form.opcode) {
    case Opcode::mma: return decode_mma(d);
    case Opcode::wmma: return decode_wmma(d);
    case Opcode::wgmma: return decode_wgmma(d);
    case Opcode::ldmatrix: return decode_tile_transfer<AccessKind::load>(d);
    case Opcode::stmatrix: return decode_tile_transfer<AccessKind::store>(d);
    case Opcode::movmatrix: return decode_movmatrix(d);
    default: throw Unsupported{};
  }
}

}  // namespace wg::sim
