// wgmma, and the conversions of tensor cores' elements.
#include <cmath>
#include <random>

#include "base/format.h"
#include "sim/checked_rig.h"
#include "sim/ops/float_formats.h"
#include "sim/ops/matrix_elements.h"

namespace wg::sim {
namespace {

struct WgmmaType {
  std::string name;
  uint32_t bits;
  std::optional<FloatFormat> format;
};

int wgmma_entry(const WgmmaType& type, uint32_t row, uint32_t k) {
  const int value = (row * 5 + k * 3 + row * k) % 7;
  return type.bits == 1 ? value % 2 : type.name == "u8" ? value * 40 : value - 3;
}

// In bits, by the manual's canonical layouts, with 1024 bytes for the stride and 8192 for the leading dimension.
uint32_t canonical_place(uint32_t row, uint32_t k, uint32_t bits, uint32_t width, bool is_transposed) {
  const uint32_t along = width * 8 / bits;
  uint32_t place =
      row / 8 * 8192 + row % 8 * width * 8 + (width == 16 ? k / along * 65536 + k % along * bits : k * bits);
  if (is_transposed && width == 16) place = row / 8 * 8192 + row % 8 * bits + k % 8 * 128 + k / 8 * 65536;
  if (is_transposed && width > 16) place = row / along * 65536 + row % along * bits + k % 8 * width * 8 + k / 8 * 8192;
  return place ^ (place >> 10) % (width / 16) << 7;
}

// The second factor is the first 16 rows of the first. It is multiplied twice, and only the second time is added.
void check_wgmma(const WgmmaType& type, uint32_t width, bool is_transposed) {
  SCOPED_TRACE(format("{} {} {}", type.name, width, is_transposed));
  const uint32_t depth = 256 / type.bits;
  const uint64_t descriptor =
      uint64_t{512} << 16 | uint64_t{64} << 32 | uint64_t{width == 16 ? 0U : 8U - std::countr_zero(width)} << 62;
  const auto product = [&](int adds) {
    return format(
        "wgmma.mma_async.sync.aligned.m64n16k{}.{}.{}.{}{} {{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}}, %rd1, %rd1, "
        "{}{}{};",
        depth, type.format ? "f32" : "s32", type.name, type.name, type.bits == 1 ? ".and.popc" : "", adds,
        type.format ? ", -1, 1" : "",
        type.bits != 16 ? ""
        : is_transposed ? ", 1, 1"
                        : ", 0, 0");
  };
  Rig rig(format(R"(
    mad.lo.u32 %r8, tid, 256, tile; mad.wide.u32 %rd0, tid, 256, in; mov.u32 %r9, 0; mov.u32 %r0, 99;
    fill: cp.async.cg.shared.global [%r8], [%rd0], 16; add.u32 %r8, %r8, 16; add.u64 %rd0, %rd0, 16;
    add.u32 %r9, %r9, 1; setp.lt.u32 %p0, %r9, 16; @%p0 bra fill; cp.async.wait_all; bar.sync 0;
    mov.b64 %rd1, {}; wgmma.fence.sync.aligned; {} {} wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;
    mad.wide.u32 %rd0, tid, 32, out; st.global.v8.b32 [%rd0], {{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}};)",
                 descriptor, product(0), product(1)),
          ".shared .align 1024 .b8 tile[32768];");
  std::vector<uint32_t> memory(8192);
  for (uint32_t i = 0; i < 64 * depth; ++i) {
    const int value = wgmma_entry(type, i / depth, i % depth);
    const uint32_t place = canonical_place(i / depth, i % depth, type.bits, width, is_transposed);
    memory[place / 32] |= (type.format ? encode_float(*type.format, value) : value & 0xff) << place % 32;
  }
  rig.set_input(memory);
  ASSERT_EQ(rig.run(128).fault.value_or(Fault{}).message, "");
  const std::vector<uint32_t> found = rig.output(1024);
  for (uint32_t i = 0; i < found.size(); ++i) {
    const uint32_t thread = i / 8, row = thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8,
                   column = i / 4 % 2 * 8 + thread % 4 * 2 + i % 2;
    int sum = 0;
    for (uint32_t k = 0; k < depth; ++k) sum += 2 * wgmma_entry(type, row, k) * wgmma_entry(type, column, k);
    ASSERT_EQ(type.format ? -std::bit_cast<float>(found[i]) : static_cast<float>(static_cast<int>(found[i])), sum) << i;
  }
  EXPECT_EQ(rig.count(Counter::tensor_fma), 2 * 64 * 16 * depth);
  EXPECT_EQ(rig.count(Counter::async_shared_wavefronts), 2 * (64 + 16) * 32 / 128);
}

TEST(Wgmma, ReadsEveryTypeAndLayout) {
  for (const uint32_t width : {16, 32, 64, 128}) {
    for (const bool is_transposed : {false, true}) check_wgmma({"f16", 16, binary16}, width, is_transposed);
  }
  for (const WgmmaType& type : {WgmmaType{"bf16", 16, bfloat16},
                                {"tf32", 32, binary32},
                                {"e4m3", 8, e4m3},
                                {"e5m2", 8, e5m2},
                                {"s8", 8},
                                {"u8", 8},
                                {"b1", 1}})
    check_wgmma(type, 64, false);
}

TEST(Wgmma, NeedsAWholeWarpgroup) {
  EXPECT_THAT(fault_of("wgmma.wait_group.sync.aligned 0;", 96).message, testing::HasSubstr("all four warps"));
}

TEST(Wgmma, ReadsUntilItIsAwaited) {
  const auto findings = [](const std::string& wait) {
    return CheckedRig(R"(
      st.shared.u32 [slot], 0; bar.sync 0; mov.b64 %rd0, 0x80000;
      wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {%r0, %r1}, %rd0, %rd0, 0, 1, 1, 0, 0;
      wgmma.commit_group.sync.aligned;)" +
                      wait + "st.shared.u32 [slot], 1;")
        .check(128)
        .findings;
  };
  EXPECT_THAT(findings("wgmma.wait_group.sync.aligned 0;"), testing::IsEmpty());
  EXPECT_THAT(findings("wgmma.wait_group.sync.aligned 1;"),
              testing::Contains(testing::Field(&Finding::kind, FindingKind::unawaited_copy)));
}

TEST(Blackwell, AddsHalvesInSinglePrecision) {
  const auto sum = [](const std::string& instruction) {
    return results_of("mov.b16 %h0, 0x4000;" + instruction, 1)[0];
  };
  EXPECT_EQ(sum("add.rp.f32.f16 %r0, %h0, 0f00000001;"), 0x40000001);
  EXPECT_EQ(sum("sub.rm.f32.bf16 %r0, %h0, 0f40000000;"), 0x80000000);
  EXPECT_EQ(sum("fma.rn.f32.f16 %r0, %h0, %h0, 0f3f800000;"), 0x40a00000);
}

TEST(Blackwell, ReducesFloatsAcrossAWarp) {
  const auto extreme = [](const std::string& form) {
    return results_of(format(R"(
      sub.s32 %r1, 10, tid; cvt.rn.f32.s32 %f0, %r1; setp.eq.u32 %p0, tid, 5; @%p0 mov.f32 %f0, 0f7fc00000;
      redux.sync.{}.f32 %r0, %f0, -1;)",
                             form))[0];
  };
  EXPECT_EQ(extreme("min"), std::bit_cast<uint32_t>(-21.0F));
  EXPECT_EQ(extreme("max.abs"), std::bit_cast<uint32_t>(21.0F));
  EXPECT_EQ(extreme("max.NaN"), 0x7fffffff);
}

// Rig::run compares the tiers.
TEST(Mma, GivesTheSameBitsOnEveryHostForAnyOperands) {
  for (const char* product :
       {"m16n8k16.row.col.f16.f16.f16.f16 {%r6, %r7}, {%r0, %r1, %r2, %r3}, {%r4, %r5}, {%r6, %r7}",
        "m16n8k16.row.col.f32.bf16.bf16.f32 {%r4, %r5, %r6, %r7}, {%r0, %r1, %r2, %r3}, {%r4, %r5}, {%r4, %r5, %r6, "
        "%r7}",
        "m16n8k4.row.col.f32.tf32.tf32.f32 {%r4, %r5, %r6, %r7}, {%r0, %r1}, {%r2}, {%r4, %r5, %r6, %r7}"}) {
    Rig rig(format(R"(
      mad.wide.u32 %rd0, gid, 32, in; ld.global.v8.b32 {{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}}, [%rd0];
      mma.sync.aligned.{}; mad.wide.u32 %rd0, gid, 16, out; st.global.v4.b32 [%rd0], {{%r4, %r5, %r6, %r7}};)",
                   product));
    std::mt19937 random(1);
    // Every other warp has small values, whose sums neither overflow nor are NaN.
    rig.set_input(
        tabulate(1 << 15, [&](uint32_t i) { return random() & (i / 256 % 2 == 0 ? UINT32_MAX : 0xbfffbfff); }));
    EXPECT_EQ(rig.run(32, 128).fault.value_or(Fault{}).message, "");
  }
}

TEST(MatrixElements, ConvertAsTheSoftwareFormatsDo) {
  const auto is_same = [](float found, double wanted) {
    return std::isnan(wanted) ? std::isnan(found) : found == wanted && std::signbit(found) == std::signbit(wanted);
  };
  for (uint32_t bits = 0; bits < 1 << 16; ++bits) {
    const uint32_t top = bits << 16 | 0xffff;
    ASSERT_TRUE(is_same(single_of_f16(top), decode_float(binary16, bits))) << bits;
    ASSERT_TRUE(is_same(single_of_e4m3(top), decode_float(e4m3, bits >> 8))) << bits;
    ASSERT_TRUE(is_same(single_of_e5m2(top), decode_float(e5m2, bits >> 8))) << bits;
    for (const uint32_t low : {0, 1, 0x0fff, 0x1000, 0x1001, 0x3000, 0x8000, 0xf000}) {
      const auto value = std::bit_cast<float>(bits << 16 | low);
      ASSERT_EQ(half_of_single(value), encode_float(binary16, value)) << value;
    }
  }
}

}  // namespace
}  // namespace wg::sim
