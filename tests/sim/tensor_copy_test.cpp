// Copies through tensor maps.
#include "base/format.h"
#include "sim/harness.h"
#include "sim/tensor_map.h"

namespace wg::sim {
namespace {

using testing::HasSubstr;

// The map is at the start of the input, and its tensor of words follows: each holds its own index plus one.
class TensorRig : public Rig {
 public:
  static constexpr uint32_t words = 1024, untouched = 7777;

  // The body has the address of `tile` in %r1, and that of an mbarrier in %r2. The tile is the output.
  explicit TensorRig(const std::string& body)
      : Rig(format(R"(
          mov.u32 %r1, tile; mov.u32 %r2, arrived; mad.lo.u32 %r3, tid, 4, %r1; st.shared.u32 [%r3], {}; bar.sync 0;
          setp.ne.u32 %p0, tid, 0; @%p0 bra done; mbarrier.init.shared.b64 [%r2], 1; {}
          done: bar.sync 0; ld.shared.u32 %r0, [%r3]; st.global.u32 [mine], %r0;)",
                   untouched, body),
            ".shared .align 1024 .b8 tile[4096]; .shared .align 8 .b64 arrived;") {
    map.address = in + 1024;
    map.element = TensorElement::u32;
    map.highest_dimension = 1;
    map.steps.fill(1);
    for (uint32_t i = 0; i < 4 * words; ++i) tensor()[i] = i + 1;
  }

  uint32_t* tensor() const { return reinterpret_cast<uint32_t*>(host_pointer(in + 1024)); }
  std::string copy() {
    std::memcpy(host_pointer(in), &map, sizeof map);
    return run(words).fault.value_or(Fault{}).message;
  }

  TensorMap map;
};

// It ends only if the copy signals exactly `bytes`.
std::string load_box(const std::string& form, const std::string& coordinates, uint32_t bytes,
                     const std::string& more = {}) {
  return format(R"(
    mbarrier.arrive.expect_tx.shared.b64 _, [%r2], {};
    cp.async.bulk.tensor.{}.shared::cluster.global.mbarrier::complete_tx::bytes [%r1], [in, {{{}}}], [%r2] {};
    mbarrier.test_wait.parity.shared.b64 %p1, [%r2], 0; @!%p1 trap;)",
                bytes, form, coordinates, more);
}

TEST(TensorCopies, FillWhatIsOutsideTheTensor) {
  for (const uint32_t fill : {0U, 0x7ff77ff7U}) {
    TensorRig rig(load_box("2d", "-4, -1", 16 * 8 * 4));
    rig.map.element = TensorElement::f32;
    rig.map.fills_with_nan = fill != 0;
    rig.map.sizes = {7, 5};
    rig.map.strides = {32};
    rig.map.box = {16, 8};
    ASSERT_EQ(rig.copy(), "");
    EXPECT_EQ(rig.output(129), tabulate(129, [&](uint32_t i) {
                const uint32_t x = i % 16 - 4, y = i / 16 - 1;
                return i == 128 ? TensorRig::untouched : x < 7 && y < 5 ? y * 8 + x + 1 : fill;
              }));
  }
}

TEST(TensorCopies, SwizzleAsTheManualsTablesShow) {
  for (const auto& [swizzle, pieces] : {std::pair{TensorSwizzle::in_32_bytes, 2U},
                                        {TensorSwizzle::in_64_bytes, 4U},
                                        {TensorSwizzle::in_128_bytes, 8U}}) {
    TensorRig rig(load_box("2d", "0, 0", 2048));
    rig.map.swizzle = swizzle;
    rig.map.sizes = {4 * pieces, 256};
    rig.map.strides = {16 * pieces};
    rig.map.box = {static_cast<uint16_t>(4 * pieces), static_cast<uint16_t>(128 / pieces)};
    ASSERT_EQ(rig.copy(), "");
    EXPECT_EQ(rig.output(512), tabulate(512, [period = pieces](uint32_t i) { return (i ^ i / 32 % period * 4) + 1; }));
    EXPECT_EQ(rig.count(Counter::texture_sectors), 64);
  }
}

TEST(TensorCopies, StepThroughOuterDimensions) {
  TensorRig rig(load_box("3d", "4, 1, 2", 4 * 3 * 2 * 4));
  rig.map.highest_dimension = 2;
  rig.map.sizes = {8, 10, 10};
  rig.map.strides = {32, 320};
  rig.map.box = {4, 5, 2};
  rig.map.steps = {1, 2, 1};
  ASSERT_EQ(rig.copy(), "");
  EXPECT_EQ(rig.output(24),
            tabulate(24, [](uint32_t i) { return (2 + i / 12) * 80 + (1 + i / 4 % 3 * 2) * 8 + 4 + i % 4 + 1; }));
}

TEST(TensorCopies, GatherFourRows) {
  TensorRig rig(load_box("2d.tile::gather4", "4, 2, 5, 0, 9", 64));
  rig.map.sizes = {8, 10};
  rig.map.strides = {32};
  rig.map.box = {4, 1};
  ASSERT_EQ(rig.copy(), "");
  EXPECT_EQ(rig.output(16), tabulate(16, [](uint32_t i) {
              return std::array{2U, 5U, 0U, 9U}[i / 4] * 8 + 4 + i % 4 + 1;
            }));
}

// The tap at (2, 0) of a padded 3 x 3 filter, over two images of 3 x 3 pixels.
TEST(TensorCopies, UnrollImagesIntoColumns) {
  TensorRig rig(load_box("4d.im2col", "0, -1, -1, 0", 20 * 16, ", {2, 0}"));
  rig.map.is_im2col = 1;
  rig.map.highest_dimension = 3;
  rig.map.sizes = {4, 3, 3, 2};
  rig.map.strides = {16, 48, 144};
  rig.map.box = {4, 20};
  rig.map.lower_corner = rig.map.upper_corner = {-1, -1};
  ASSERT_EQ(rig.copy(), "");
  EXPECT_EQ(rig.output(80), tabulate(80, [](uint32_t i) {
              const uint32_t x = i / 4 % 3 + 1, y = i / 12 % 3 - 1, image = i / 36;
              return x < 3 && y < 3 && image < 2 ? image * 36 + y * 12 + x * 4 + i % 4 + 1 : 0;
            }));
}

TEST(TensorCopies, StoreAndReduceOnlyInsideTheTensor) {
  TensorRig rig(R"(
    cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [in, {4, 1}], [%r1];
    cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [in, {4, 2}], [%r1];
    cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;)");
  rig.map.sizes = {10, 3};
  rig.map.strides = {64};
  rig.map.box = {8, 4};
  ASSERT_EQ(rig.copy(), "");
  EXPECT_EQ(std::vector(rig.tensor(), rig.tensor() + 96), tabulate(96, [](uint32_t i) {
              return i % 16 >= 4 && i % 16 < 10 && i / 16 - 1 < 2 ? i / 16 * TensorRig::untouched : i + 1;
            }));
}

TEST(TensorCopies, UseAMapThatTheKernelBuilds) {
  std::string build = "add.u32 %r4, %r1, 2048; st.bulk.shared::cta [%r4], 128, 0; add.u64 %rd0, in, 1040;";
  for (const char* field : {"global_address.b64 [%r4], %rd0", "elemtype.b32 [%r4], 2", "global_dim.b32 [%r4], 0, 6",
                            "box_dim.b32 [%r4], 0, 8"})
    build += format("tensormap.replace.tile.shared::cta.b1024.{};", field);
  TensorRig rig(build + R"(
    tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [in], [%r4], 128;
    fence.proxy.tensormap::generic.acquire.gpu [in], 128;)" +
                load_box("1d", "0", 32));
  ASSERT_EQ(rig.copy(), "");
  EXPECT_THAT(rig.output(8), testing::ElementsAre(5, 6, 7, 8, 9, 10, 0, 0));
}

TEST(TensorCopies, SayWhatIsWrongWithThem) {
  const auto problem = [](const std::string& coordinates, void (*change)(TensorMap&)) {
    TensorRig rig(load_box("2d", coordinates, 16));
    rig.map.sizes = {8, 8};
    rig.map.box = {4, 1};
    change(rig.map);
    return rig.copy();
  };
  EXPECT_THAT(problem("1, 0", [](TensorMap&) {}), HasSubstr("a multiple of 16 bytes"));
  EXPECT_THAT(problem("0, 0", [](TensorMap& map) { map.mark = 0; }), HasSubstr("never encoded"));
  EXPECT_THAT(problem("0, 0", [](TensorMap& map) { map.highest_dimension = 2; }), HasSubstr("another rank"));
  EXPECT_THAT(problem("0, 0", [](TensorMap& map) { map.box = {256, 256}; }), HasSubstr("larger than"));
  EXPECT_THAT(problem("0, 0", [](TensorMap& map) { map.interleave = 1; }), HasSubstr("interleaved"));
}

}  // namespace
}  // namespace wg::sim
