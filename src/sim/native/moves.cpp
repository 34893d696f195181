#include "sim/native/moves.h"

namespace wg::sim::native {
namespace {

// The start of each chunk.
Location in_memory(const Builder& b, const ir::Instruction& access, Slot placement) {
  return {.base = b.x().registers,
          .offset = static_cast<int64_t>(access.immediate),
          .pointer = Location::Pointer{placement + static_cast<uint32_t>(offsetof(Placement, starts)), sizeof(void*)},
          .may_change = mode_of(access).space != ptx::Space::shared};
}

std::array<NodeId, 2> interleave_wide(Builder& b, NodeId first, NodeId second) {
  return {b.code.compute(WG_BINARY(vunpcklpd), {first, second}), b.code.compute(WG_BINARY(vunpckhpd), {first, second})};
}

// Of four words by four, in each half.
std::array<NodeId, 4> transposed(Builder& b, const std::array<NodeId, 4>& rows) {
  const auto upper = interleave_words(b, rows[0], rows[1]), lower = interleave_words(b, rows[2], rows[3]);
  const auto left = interleave_wide(b, upper[0], lower[0]), right = interleave_wide(b, upper[1], lower[1]);
  return {left[0], left[1], right[0], right[1]};
}

}  // namespace

std::vector<Chunk> elements_of(Builder& b, TransferMode mode, const MemoryImage& image) {
  Chunk whole{image.front(), image.back()};
  if (mode.elements == 1) return {whole};
  if (mode.bytes() <= 8) return unpacked(b, whole, mode.elements, mode.element_bytes * 8);
  if (mode.element_bytes == 8) {
    const auto first = exchange_halves(b, image[0], image[1]), second = exchange_halves(b, image[2], image[3]);
    const auto low = interleave_wide(b, first[0], first[1]), high = interleave_wide(b, second[0], second[1]);
    return {{low[0], high[0]}, {low[1], high[1]}};
  }
  const auto first = exchange_halves(b, image[0], image[2]), second = exchange_halves(b, image[1], image[3]);
  const auto rows = transposed(b, {first[0], first[1], second[0], second[1]});
  return {{rows[0]}, {rows[1]}, {rows[2]}, {rows[3]}};
}

MemoryImage image_of(Builder& b, TransferMode mode, Sources in) {
  if (mode.bytes() <= 8) {
    if (mode.element_bytes == 4 && mode.elements == 1) return {b.exact(*in[0])};
    const Chunk whole = mode.elements == 1 ? *in[0] : packed(b, in, mode.element_bytes * 8);
    return mode.bytes() == 4 ? MemoryImage{whole.low} : MemoryImage{whole.low, whole.high};
  }
  if (mode.element_bytes == 8) {
    const auto low = interleave_wide(b, in[0]->low, in[1]->low), high = interleave_wide(b, in[0]->high, in[1]->high);
    const auto first = exchange_halves(b, low[0], low[1]), second = exchange_halves(b, high[0], high[1]);
    return {first[0], first[1], second[0], second[1]};
  }
  const auto lanes = transposed(b, {b.exact(*in[0]), b.exact(*in[1]), b.exact(*in[2]), b.exact(*in[3])});
  const auto first = exchange_halves(b, lanes[0], lanes[1]), second = exchange_halves(b, lanes[2], lanes[3]);
  return {first[0], second[0], first[1], second[1]};
}

Emit broadcast_of(uint32_t bytes) {
  constexpr std::array<Emit, 5> broadcasts{
      WG_UNARY(vpbroadcastb), WG_UNARY(vpbroadcastw), WG_UNARY(vbroadcastss), WG_UNARY(vbroadcastsd),
      [](Assembler& x, const Operands& o) { x.vbroadcastf128(o.to, o.last.getAddress()); }};
  return broadcasts.at(std::countr_zero(bytes));
}

std::vector<Chunk> load_uniform(Builder& b, TransferMode mode, const Location& start) {
  std::vector<Chunk> elements;
  for (int64_t element = 0; element < mode.elements; ++element) {
    NodeId value = b.code.leaf(start + element * mode.element_bytes, broadcast_of(mode.element_bytes));
    if (mode.element_bytes < 4) value = b.extended(value, mode.element_bytes * 8, mode.is_signed);
    elements.push_back({value, value});
  }
  return elements;
}

std::vector<Chunk> load_consecutive(Builder& b, TransferMode mode, const Location& start) {
  if (mode.bytes() < 4) {
    constexpr std::array<Emit, 4> extensions{WG_UNARY(vpmovzxbd), WG_UNARY(vpmovsxbd), WG_UNARY(vpmovzxwd),
                                             WG_UNARY(vpmovsxwd)};
    return {{b.code.leaf(start, extensions[(mode.element_bytes & 2) + mode.is_signed])}};
  }
  MemoryImage image;
  for (int64_t i = 0; i < mode.bytes() / 4; ++i) image.push_back(b.code.leaf(start + i * vector_bytes));
  return elements_of(b, mode, image);
}

void store_consecutive(Builder& b, TransferMode mode, const Location& start, Sources elements) {
  if (mode.bytes() < 4) {
    const NodeId words = b.extended(b.exact(*elements[0]), mode.element_bytes * 8, false);
    NodeId narrow = b.code.compute(WG_BINARY(vpackusdw), {words, upper_half(b, words)});
    if (mode.element_bytes == 1) narrow = b.code.compute(WG_BINARY(vpackuswb), {narrow, narrow});
    b.code.store(start, narrow, chunk_lanes * mode.element_bytes);
    return;
  }
  int64_t done = 0;
  for (const NodeId vector : image_of(b, mode, elements))
    b.code.store(start + std::exchange(done, done + vector_bytes), vector);
}

bool can_move(const ir::Instruction& access, LaneLayout layout) {
  if (layout == LaneLayout::consecutive) return true;
  if (!access.is(Opcode::ld)) return false;
  return layout == LaneLayout::uniform || (layout == LaneLayout::within_vector && mode_of(access).bytes() == 4);
}

bool can_mask(const ir::Instruction& store) {
  const TransferMode mode = mode_of(store);
  return mode.space == ptx::Space::shared && mode.elements == 1 && mode.element_bytes >= 4;
}

std::vector<Chunk> lower_load(Builder& b, const ir::Instruction& load, Slot placement, LaneLayout layout) {
  const Location start = in_memory(b, load, placement);
  if (layout == LaneLayout::uniform) return load_uniform(b, mode_of(load), start);
  if (layout == LaneLayout::consecutive) return load_consecutive(b, mode_of(load), start);
  const Location words{.base = b.x().registers,
                       .offset = offsetof(LaneOffsets, words),
                       .step = vector_bytes,
                       .pointer = Location::Pointer{placement + static_cast<uint32_t>(offsetof(Placement, offsets))}};
  return elements_of(b, mode_of(load), {b.code.compute(WG_BINARY(vpermd), {b.code.leaf(words), b.code.leaf(start)})});
}

void lower_store(Builder& b, const ir::Instruction& store, Slot placement, Sources elements,
                 std::optional<NodeId> active) {
  const TransferMode mode = mode_of(store);
  const Location start = in_memory(b, store, placement);
  if (!active) return store_consecutive(b, mode, start, elements);
  const Chunk before = load_consecutive(b, mode, start)[0];
  Chunk after = mode.element_bytes == 8 ? b.select_wide(*active, *elements[0], before)
                                        : Chunk{b.select(*active, b.exact(*elements[0]), before.low)};
  store_consecutive(b, mode, start, std::array{&after});
}

}  // namespace wg::sim::native
