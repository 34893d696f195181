// The loads and stores that feed tensor core products, and the table of both.
#include "sim/ops/matrices.h"

#include <algorithm>

#include "sim/exec/access.h"
#include "sim/exec/block.h"
#include "sim/exec/grid.h"
#include "sim/exec/windows.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"

namespace wg::sim {
namespace {

size_t length_of(const ptx::Operand& operand) { return std::max<size_t>(operand.elements.size(), 1); }

struct FragmentTransfer {
  Fragment fragment;
  bool is_transposed;
  ptx::Space space;
  AccessKind kind;
  std::vector<Slot> slots;  // The registers, the address and the stride.

  // As it lies in memory.
  uint32_t rows() const { return is_transposed ? fragment.columns : fragment.rows; }
  uint32_t row_length() const { return is_transposed ? fragment.rows : fragment.columns; }
};

template <uint32_t word, uint32_t across>
void set_tile_addresses(Request& request, uint64_t start, uint64_t pitch) {
  for (uint32_t first = 0; first < warp_size; first += across, start += pitch) {
    for (uint32_t i = 0; i < across; ++i) request.addresses[first + i] = start + i * word;
  }
}

// As on a GPU, each request moves eight rows of the matrix in memory, with four lanes to a row. `use` gets each
// request's targets and lanes, and where it would start if the rows had no gaps.
template <uint32_t word, uint32_t across, class Use>
void for_each_request(const Op* op, Warp& warp, uint64_t origin, uint64_t pitch, Use use) {
  const auto& transfer = op->detail<FragmentTransfer>();
  const uint32_t rows = transfer.rows(), row_bytes = transfer.row_length() * transfer.fragment.bits / 8;
  Request request(transfer.space, transfer.kind, word, 0, op->counter);
  for (uint32_t top = 0; top < rows; top += warp_size / across) {
    request.lanes = lowest_bits((rows - top) * across);
    for (uint32_t left = 0; left < row_bytes; left += across * word) {
      set_tile_addresses<word, across>(request, origin + top * pitch + left, pitch);
      use(locate(op, warp, request), request.lanes, top * row_bytes + left);
    }
  }
}

// Checks and counts all those requests, at once if it can, and gives the matrix's first byte.
template <uint32_t word, uint32_t across>
std::byte* locate_matrix(const Op* op, Warp& warp, uint64_t origin, uint32_t pitch) {
  constexpr uint32_t rows_of_request = warp_size / across;
  const auto& transfer = op->detail<FragmentTransfer>();
  const uint32_t rows = transfer.rows(), row_bytes = transfer.row_length() * transfer.fragment.bits / 8;
  const QuickLocator quickly = warp.block->grid.program.quick_locator;
  if (quickly && rows % rows_of_request == 0 && pitch % word == 0 && pitch >= row_bytes) {
    std::array<uint32_t, most_matrix_bytes / warp_size / word> corners;
    size_t count = 0;
    for (uint32_t top = 0; top < rows; top += rows_of_request) {
      for (uint32_t left = 0; left < row_bytes; left += across * word) corners[count++] = top * pitch + left;
    }
    Request request(transfer.space, transfer.kind, word, all_lanes, op->counter);
    set_tile_addresses<word, across>(request, origin, pitch);
    request.repeats = std::span(corners).subspan(1, count - 1);
    if (Targets targets; quickly(warp, request, targets)) return targets.pointers[0];
  }
  std::byte* matrix = nullptr;
  for_each_request<word, across>(op, warp, origin, pitch, [&](const Targets& targets, Mask, uint32_t corner) {
    if (corner == 0) matrix = targets.pointers[0];
  });
  return matrix;
}

template <uint32_t word, uint32_t across>
[[gnu::noinline]] void transfer_fragment(const Op* op, Warp& warp) {
  require_whole_warp(op, warp);
  const auto& transfer = op->detail<FragmentTransfer>();
  const Fragment& fragment = transfer.fragment;
  const Slot address = transfer.slots.end()[-2];
  const bool is_narrow = transfer.space == ptx::Space::shared || transfer.space == ptx::Space::local;
  const uint64_t origin = is_narrow ? *warp.row<uint32_t>(address) : *warp.row<uint64_t>(address);
  const uint64_t pitch = uint64_t{*warp.row<uint32_t>(transfer.slots.back())} * fragment.bits / 8;
  const auto move = [&](std::byte* matrix, uint64_t its_pitch) {
    fragment.move(transfer.kind, warp, transfer.slots.data(), matrix, its_pitch, transfer.is_transposed);
  };

  // Unless it is in local memory or a dry run's pages, the matrix lies as its addresses do. Rows that are very far
  // apart might be in different blocks.
  const bool is_local = transfer.space == ptx::Space::local || in_window(origin, local_window);
  if (!warp.observer && !is_local && pitch < 1 << shared_offset_bits) {
    move(locate_matrix<word, across>(op, warp, origin, pitch), pitch);
  } else {
    std::array<std::byte, most_matrix_bytes> packed;
    const uint32_t packed_pitch = transfer.row_length() * fragment.bits / 8;
    if (transfer.kind == AccessKind::store) move(packed.data(), packed_pitch);
    for_each_request<word, across>(op, warp, origin, pitch, [&](const Targets& targets, Mask lanes, uint32_t corner) {
      for (const uint32_t lane : Lanes(lanes)) {
        std::byte* const place = &packed[corner + lane / across * packed_pitch + lane % across * word];
        transfer.kind == AccessKind::load ? targets.read<word>(lane, place) : targets.write<word>(lane, place);
      }
    });
    if (transfer.kind == AccessKind::load) move(packed.data(), packed_pitch);
  }
  // A fragment of halves has eight registers whatever its shape, so some repeat others.
  for (size_t index = fragment.registers(); index + 2 < transfer.slots.size(); ++index)
    *warp.row<Tile>(transfer.slots[index]) = *warp.row<Tile>(transfer.slots[index - fragment.registers()]);
}

Handler handler_of(const FragmentTransfer& transfer) {
  const Fragment& fragment = transfer.fragment;
  if (fragment.bits >= 32 && fragment.type != MatrixType::tf32) return handler_for<transfer_fragment<8, 4>>;
  const bool has_short_rows = transfer.row_length() * fragment.bits / 8 < tile_row_bytes;
  return has_short_rows ? handler_for<transfer_fragment<4, 2>> : handler_for<transfer_fragment<4, 4>>;
}

void decode_wmma_transfer(Decoder& d, AccessKind kind) {
  const bool loads = kind == AccessKind::load;
  const auto role = static_cast<MatrixRole>(std::min(d.expect_one({"a", "b", "c", "d"}), 2u));
  const bool transposed = accept_row_major(d) == (role == MatrixRole::b);
  const MatrixShape shape = accept_matrix_shape(d);
  const ptx::Space space = d.space();
  const Fragment fragment(role, shape, accept_matrix_type(d));
  d.require(role == MatrixRole::sum || (fragment.type != MatrixType::f32 && fragment.type != MatrixType::s32),
            "its type");
  d.require(!transposed || fragment.bits >= 8, "its layout");
  d.require(fragment.rows * fragment.columns * fragment.bits / 8 <= most_matrix_bytes, "its shape");
  d.cost().pipe = ptx::Pipe::lsu;
  sync_whole_warp(d);
  const Address address = d.address(loads ? 1 : 0, space);
  FragmentTransfer& transfer = d.kernel.keep(FragmentTransfer{fragment, transposed, address.space, kind});
  ir::Instruction instruction{.run = handler_of(transfer),
                              .immediate = as_immediate(transfer),
                              .counter = d.new_access({.kind = kind}),
                              .all_slots = &transfer.slots};
  if (loads) {
    const size_t count =
        fragment.bits == 16 ? std::max<size_t>(length_of(d.operand(0)), fragment.registers()) : fragment.registers();
    instruction.results = d.outs(0, fragment.register_type(), count);
  } else {
    add_fragment(d, 1, fragment, instruction.sources);
  }
  instruction.sources.push_back(d.whole_address(address));
  instruction.sources.push_back(d.operand_count() > 2 ? d.in(2, ptx::b32)
                                                      : d.kernel.constant(Width::narrow, transfer.row_length()));
  d.emit(std::move(instruction));
  observe_whole_warp(d);
}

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
  // A result may take the place of the addresses.
  std::array<Tile, 4> tiles;
  for (uint32_t i = 0; i < mode.tiles; ++i) {
    const Tile& held = *warp.row<Tile>(op->slot[i]);
    if (kind == AccessKind::store) tiles[i] = mode.transposes ? transposed_halves(held) : held;
    for (uint32_t row = 0; row < tile_rows; ++row) move_row(i * tile_rows + row, &tiles[i][row * 4]);
  }
  for (uint32_t i = 0; kind == AccessKind::load && i < mode.tiles; ++i)
    *warp.row<Tile>(op->slot[i]) = mode.transposes ? transposed_halves(tiles[i]) : tiles[i];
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
  const uint32_t* addresses = warp.row<uint32_t>(op->slot[mode.tiles]);
  if (warp.observer || warp.active != all_lanes || mode.space != ptx::Space::shared ||
      !count_if_free_of_conflicts(op, warp, addresses, mode.tiles))
    return transfer_tiles<kind>(op, warp);
  move_tiles<kind>(op, warp, mode,
                   [=, shared = warp.shared, offset = static_cast<uint32_t>(op->immediate)](uint32_t lane, void* row) {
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

void add_fragment(Decoder& d, size_t operand, const Fragment& fragment, std::vector<Value>& sources) {
  const std::vector<Value> values = d.ins(operand, fragment.register_type(), length_of(d.operand(operand)));
  d.require(values.size() >= fragment.registers(), "a vector of the wrong length");
  sources.insert(sources.end(), values.begin(), values.begin() + fragment.registers());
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
