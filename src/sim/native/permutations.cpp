#include "sim/native/permutations.h"

#include <algorithm>

namespace wg::sim::native {
namespace {

constexpr uint32_t half_lanes = chunk_lanes / 2, half_bytes = vector_bytes / 2;

Mask words_in(const auto& words) {
  Mask present = 0;
  for (uint32_t word = 0; word < chunk_lanes; ++word) present |= words[word] ? lane_bit(word) : 0;
  return present;
}

// `take` gives a vector that has the first of the words left, and removes from them all that it has.
NodeId blend_all(Builder& b, Mask words, const auto& take) {
  NodeId result = take(words);
  while (words != 0) {
    const Mask before = words;
    const NodeId more = take(words);
    result = b.code.compute(WG_BINARY_WITH_IMMEDIATE(vpblendd), {result, more}, before & ~words);
  }
  return result;
}

// Takes the sources of these words to be in the vector.
NodeId permuted(Builder& b, NodeId vector, const WordSources& sources, Mask words) {
  Words order{0, 1, 2, 3, 4, 5, 6, 7};
  uint32_t moves = 0;
  for (const uint32_t word : Lanes(words)) moves |= (order[word] = sources[word]->lane) ^ word;
  if (moves == 0) return vector;
  return moves < half_lanes ? b.code.compute(WG_BINARY(vpermilps), {vector, b.constant(order)})
                            : b.code.compute(WG_BINARY(vpermd), {b.constant(order), vector});
}

// Removes from `words` those whose source has the same vector as the first.
Mask take_same_vector(const WordSources& sources, Mask& words) {
  Mask same = 0;
  for (const uint32_t word : Lanes(words))
    same |= sources[word]->vector == sources[first_lane(words)]->vector ? lane_bit(word) : 0;
  words &= ~same;
  return same;
}

// Where the first would be, if each of these words is `step` further than the one before.
std::optional<int64_t> start_of_run(const WordOffsets& offsets, Mask words, int64_t step) {
  const int64_t start = *offsets[first_lane(words)] - first_lane(words) * step;
  for (const uint32_t word : Lanes(words)) {
    if (!offsets[word] || *offsets[word] != start + word * step) return std::nullopt;
  }
  return start;
}

bool holds(const Area& area, int64_t start, int64_t bytes) { return start >= area.begin && start + bytes <= area.end; }

// The start of `bytes` of the area that have the lowest of these words.
int64_t window_for(const Area& area, const WordOffsets& offsets, Mask words, int64_t bytes) {
  int64_t start = area.end - bytes;
  for (const uint32_t word : Lanes(words)) start = std::min(start, *offsets[word]);
  return start;
}

Mask words_before(const WordOffsets& offsets, Mask words, int64_t end) {
  Mask before = 0;
  for (const uint32_t word : Lanes(words)) before |= *offsets[word] < end ? lane_bit(word) : 0;
  return before;
}

// Removes from `words` those that a broadcast of the first one's piece has, and gives where that starts.
int64_t take_piece(const WordOffsets& offsets, Mask& words, uint32_t piece_words) {
  const auto start_of = [&](uint32_t word) { return *offsets[word] - int64_t{word % piece_words} * 4; };
  const int64_t start = start_of(first_lane(words));
  for (const uint32_t word : Lanes(words)) words &= start_of(word) == start ? ~lane_bit(word) : all_lanes;
  return start;
}

NodeId gather_pieces(Builder& b, const Area& area, const WordOffsets& offsets, uint32_t bytes) {
  return blend_all(b, words_in(offsets), [&](Mask& left) {
    return b.code.leaf(area.origin + take_piece(offsets, left, std::max(bytes / 4, 1U)), broadcast_of(bytes));
  });
}

}  // namespace

NodeId assemble(Builder& b, const WordSources& sources) {
  const Mask words = words_in(sources);
  WordSources unmoved;
  bool do_lanes_collide = false;
  for (const uint32_t word : Lanes(words)) {
    std::optional<WordSource>& place = unmoved[sources[word]->lane];
    do_lanes_collide |= place && place->vector != sources[word]->vector;
    place = sources[word];
  }
  if (do_lanes_collide) {
    return blend_all(b, words, [&](Mask& left) {
      const NodeId vector = sources[first_lane(left)]->vector;
      return permuted(b, vector, sources, take_same_vector(sources, left));
    });
  }
  const NodeId blended = blend_all(
      b, words_in(unmoved), [&](Mask& left) { return unmoved[first_lane(take_same_vector(unmoved, left))]->vector; });
  return permuted(b, blended, sources, words);
}

NodeId gather(Builder& b, const Area& area, const WordOffsets& offsets, uint32_t piece_bytes) {
  const Mask words = words_in(offsets);
  if (const auto start = start_of_run(offsets, words, 4); start && holds(area, *start, vector_bytes))
    return b.code.leaf(area.origin + *start);
  uint32_t pieces = 0, windows = 0;
  for (Mask left = words; left != 0; ++pieces) take_piece(offsets, left, piece_bytes / 4);
  for (Mask left = words; left != 0; ++windows)
    left &= ~words_before(offsets, left, window_for(area, offsets, left, vector_bytes) + vector_bytes);
  // A permutation takes as long as two broadcasts.
  if (2 * windows >= pieces || area.end - area.begin < vector_bytes)
    return gather_pieces(b, area, offsets, piece_bytes);
  WordSources sources;
  for (Mask left = words; left != 0;) {
    const int64_t start = window_for(area, offsets, left, vector_bytes);
    const NodeId window = b.code.leaf(area.origin + start);
    const Mask inside = words_before(offsets, left, start + vector_bytes);
    for (const uint32_t word : Lanes(inside))
      sources[word] = {window, static_cast<uint32_t>(*offsets[word] - start) / 4};
    left &= ~inside;
  }
  return assemble(b, sources);
}

std::array<NodeId, chunk_lanes> scatter(Builder& b, const Area& area, const WordOffsets& offsets, NodeId vector) {
  std::array<NodeId, chunk_lanes> stores{};
  const std::array halves{vector, upper_half(b, vector)};
  for (Mask left = words_in(offsets); left != 0;) {
    const uint32_t first = first_lane(left);
    uint32_t count = 1U << std::countr_zero(first | chunk_lanes);
    while (!start_of_run(offsets, lowest_bits(count) << first, 4)) count /= 2;
    const Location to = area.origin + *offsets[first];
    std::fill_n(&stores[first], count,
                count >= half_lanes ? b.code.store(to, vector, 4 * count, 4 * first)
                                    : b.code.store(to, halves[first / half_lanes], 4 * count, 4 * first % half_bytes));
    left &= ~(lowest_bits(count) << first);
  }
  return stores;
}

Chunk gather_narrow(Builder& b, const Area& area, const WordOffsets& offsets, TransferMode mode) {
  const Mask words = words_in(offsets);
  const uint32_t bytes = mode.element_bytes;
  if (const auto start = start_of_run(offsets, words, bytes); start && holds(area, *start, chunk_lanes * bytes))
    return load_consecutive(b, mode, area.origin + *start)[0];
  // A window for each half of the vector, in which bytes can go anywhere.
  WordOffsets windows;
  Words order{};
  bool do_fit = area.end - area.begin >= half_bytes;
  for (const uint32_t word : Lanes(words)) {
    const Mask half = words & lowest_bits(half_lanes) << word / half_lanes * half_lanes;
    const int64_t start = window_for(area, offsets, half, half_bytes), place = *offsets[word] - start;
    do_fit &= place + bytes <= half_bytes;
    for (int64_t part = 0; part < half_lanes; ++part) windows[word / half_lanes * half_lanes + part] = start + 4 * part;
    order[word] = (bytes == 1 ? 0x8080'8000 : 0x8080'0100 + (place << 8)) + place;
  }
  if (!do_fit) return {b.extended(gather_pieces(b, area, offsets, bytes), 8 * bytes, mode.is_signed)};
  const NodeId values =
      b.code.compute(WG_BINARY(vpshufb), {gather_pieces(b, area, windows, half_bytes), b.constant(order)});
  return {mode.is_signed ? b.extended(values, 8 * bytes, true) : values};
}

void scatter_narrow(Builder& b, const Area& area, const WordOffsets& offsets, TransferMode mode, Chunk& values) {
  const Mask words = words_in(offsets);
  if (words == lowest_bits(chunk_lanes) && start_of_run(offsets, words, mode.element_bytes))
    return store_consecutive(b, mode, area.origin + *offsets[0], std::array{&values});
  const std::array halves{b.exact(values), upper_half(b, b.exact(values))};
  for (const uint32_t word : Lanes(words))
    b.code.store(area.origin + *offsets[word], halves[word / half_lanes], mode.element_bytes, word % half_lanes * 4);
}

}  // namespace wg::sim::native
