// Paddings and swizzles must do, when they are applied, what the search says that they do.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "sim/count/rules.h"
#include "sim/probe/layouts.h"

namespace wg::sim {
namespace {

// 32 rows that a warp fills in order, and then reads with a row for each thread.
SharedArray tile_read_by_columns(uint32_t row_bytes, uint32_t store_bytes, uint32_t load_bytes) {
  SharedArray array{.begin = 256, .end = 256 + 32 * row_bytes, .alignment = std::max(store_bytes, load_bytes)};
  const auto add = [&](AccessKind kind, uint32_t bytes, uint32_t first, uint32_t stride) {
    SharedRequest request{.lanes = all_lanes, .bytes = bytes, .part_bytes = bytes, .kind = kind};
    for (uint32_t lane = 0; lane < warp_size; ++lane) request.addresses[lane] = array.begin + first + lane * stride;
    array.requests.push_back(request);
  };
  for (uint32_t first = 0; first < 32 * row_bytes; first += 32 * store_bytes)
    add(AccessKind::store, store_bytes, first, store_bytes);
  for (uint32_t first = 0; first < row_bytes; first += load_bytes) add(AccessKind::load, load_bytes, first, row_bytes);
  return array;
}

template <class Layout>
void expect_as_promised(const SharedArray& array, const std::optional<Tried<Layout>>& tried) {
  if (!tried) return;
  std::set<uint32_t> places;
  for (uint32_t offset = 0; offset < array.end - array.begin; offset += array.alignment) {
    const uint32_t place = tried->layout.place_of(offset);
    ASSERT_EQ(place % array.alignment, 0);
    ASSERT_EQ(tried->layout.place_of(offset + array.alignment - 1), place + array.alignment - 1);
    ASSERT_TRUE(places.insert(place).second);
  }
  double before = 0, after = 0;
  for (SharedRequest request : array.requests) {
    before += shared_traffic(request.addresses, request.lanes, request.bytes, request.kind).wavefronts;
    for (uint32_t& address : request.addresses) address = array.begin + tried->layout.place_of(address - array.begin);
    after += shared_traffic(request.addresses, request.lanes, request.bytes, request.kind).wavefronts;
  }
  EXPECT_LT(after, before);
  EXPECT_NEAR(after / before, tried->wavefronts, 0.02);
}

TEST(Layouts, KeepAlignmentAndGainWhatTheyPromise) {
  std::mt19937 random(21);
  for (int round = 0; round < 60; ++round) {
    const uint32_t row_bytes = 32 * (1 + random() % 16), store_bytes = 4 << random() % 3,
                   load_bytes = 4 << random() % 3;
    SCOPED_TRACE(testing::Message() << row_bytes << ' ' << store_bytes << ' ' << load_bytes);
    const SharedArray array = tile_read_by_columns(row_bytes, store_bytes, load_bytes);
    const auto [padding, swizzle] = best_layouts(array);
    EXPECT_TRUE(padding || swizzle);
    expect_as_promised(array, padding);
    expect_as_promised(array, swizzle);
  }
}

TEST(Layouts, AreTheUsualOnesForTheUsualTiles) {
  const auto padding_for = [](const SharedArray& array) {
    const Padding padding = best_layouts(array).padding.value_or(Tried<Padding>{}).layout;
    return std::pair<int, int>(padding.period, padding.bytes);
  };
  EXPECT_EQ(padding_for(tile_read_by_columns(128, 4, 4)), std::pair(128, 4));
  EXPECT_EQ(padding_for(tile_read_by_columns(128, 4, 16)), std::pair(128, 16)) << "as for ldmatrix";
  EXPECT_EQ(padding_for(tile_read_by_columns(132, 4, 4)), std::pair(0, 0)) << "it is padded already";
}

}  // namespace
}  // namespace wg::sim
