// The accesses of unrolled blocks against those of ordinary ones. Rig::run compares the results and every count.
#include <random>

#include "base/format.h"
#include "sim/harness.h"

namespace wg::sim {
namespace {

// Values go to and fro between %r10-13, shared memory and the block's part of the output, in all sizes and layouts.
class RandomMoves {
 public:
  static constexpr uint32_t area_bytes = 2048;

  explicit RandomMoves(uint64_t seed) : random_(seed) {
    text = format(R"(.shared .align 16 .b8 tile[{0}]; mad.wide.u32 %rd8, %ctaid.x, {0}, out;
                     mad.wide.u32 %rd9, %ctaid.x, {0}, in; mad.wide.u32 %rd0, gid, 16, in;
                     ld.global.v4.u32 {{%r10, %r11, %r12, %r13}}, [%rd0];)",
                  area_bytes);
    for (uint32_t part = 0; part < 14; ++part) {
      const Mask lanes = random_() % 2 == 0   ? UINT32_MAX
                         : random_() % 2 == 0 ? random_()
                                              : UINT32_MAX >> random_() % 32;
      text += format("shr.u32 %r1, {}, %laneid; and.b32 %r1, %r1, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra skip{};", lanes,
                     part);
      for (uint32_t count = 1 + random_() % 3; count > 0; --count) random_() % 5 == 0 ? add_other(lanes) : add_access();
      text += format("skip{}: bar.sync 0;", part);
    }
    text += "mad.wide.u32 %rd0, gid, 16, out; st.global.v4.u32 [%rd0+65536], {%r10, %r11, %r12, %r13};";
  }

  std::string text;

 private:
  using Mask = uint32_t;

  struct Shape {
    const char* type;
    uint32_t bytes;
    const char* registers;
  };

  std::string variable() { return format("%r{}", 10 + random_() % 4); }

  // Some of these need a handler.
  void add_other(Mask lanes) {
    const std::string to = variable(), from = variable();
    switch (random_() % 4) {
      case 0: text += format("popc.b32 %r2, {1}; add.u32 {0}, {0}, %r2;", to, from); break;
      case 1: text += format("setp.lt.u32 %p1, {0}, {1}; vote.sync.ballot.b32 {0}, %p1, {2};", to, from, lanes); break;
      default:
        text += format("shfl.sync.{0}.b32 %r2, {1}, {2}, {3}, {4}; add.u32 {5}, {5}, %r2;",
                       std::array{"up", "down", "bfly", "idx"}[random_() % 4], from, random_() % 32,
                       std::array{0, 31, 0x181f}[random_() % 3], lanes, to);
    }
  }

  void add_access() {
    constexpr Shape shapes[] = {{"u8", 1, "%r20"},
                                {"s8", 1, "%r20"},
                                {"s16", 2, "%r20"},
                                {"v4.u8", 4, "{%r20, %r21, %r22, %r23}"},
                                {"v2.u16", 4, "{%r20, %r21}"},
                                {"u32", 4, "%r20"},
                                {"u32", 4, "%r20"},
                                {"u32", 4, "%r20"},
                                {"v2.u32", 8, "{%r20, %r21}"},
                                {"u64", 8, "%rd2"},
                                {"v4.u32", 16, "{%r20, %r21, %r22, %r23}"},
                                {"v2.u64", 16, "{%rd2, %rd3}"}};
    const auto [type, bytes, registers] = shapes[random_() % std::size(shapes)];
    // Each warp has its own half, so that the order of warps decides nothing.
    const bool is_data = random_() % 8 == 0, stores = random_() % 2 == 0, is_shared = random_() % 3 != 0;
    text += format(R"(shr.u32 %r2, {}, {}; mad.lo.s32 %r2, %r2, {}, {}; mul.lo.u32 %r2, %r2, {};
                      and.b32 %r2, %r2, {}; mad.lo.u32 %r2, %warpid, {}, %r2;)",
                   is_data ? variable() : "%laneid", std::array{0, 0, 0, 1, 3}[random_() % 5],
                   std::array{1, 1, 1, 1, 2, 3, 9, -1, 0}[random_() % 9], std::array{0, 0, 1, 4, 8, 32}[random_() % 6],
                   bytes, area_bytes / 2 - 1, area_bytes / 2);
    text += is_shared
                ? "add.u32 %r2, %r2, tile;"
                : format("cvt.u64.u32 %rd0, %r2; add.s64 %rd0, %rd0, {};", stores || random_() % 2 ? "%rd8" : "%rd9");
    const char *space = is_shared ? "shared" : "global", *address = is_shared ? "[%r2]" : "[%rd0]";
    for (uint32_t i = 0; i < 4; ++i) text += format("mov.u32 %r2{}, {};", i, variable());
    text += "mov.b64 %rd2, {%r20, %r21}; mov.b64 %rd3, {%r22, %r23};";
    text += stores ? format("st.{}.{} {}, {};", space, type, address, registers)
                   : format("ld.{}.{} {}, {};", space, type, registers, address);
    if (std::string_view(type).ends_with("64")) text += "mov.b64 {%r20, %r21}, %rd2; mov.b64 {%r22, %r23}, %rd3;";
    for (uint32_t i = 0; i < 4 && !stores; ++i) text += format("mad.lo.u32 %r1{0}, %r1{0}, 33, %r2{0};", i);
  }

  std::mt19937_64 random_;
};

TEST(KnownAccesses, AgreeWithOrdinaryOnesInAllSizesAndLayouts) {
  const std::vector<uint32_t> inputs = tabulate(1 << 14, [](uint32_t i) { return i * 2654435761U; });
  for (uint64_t seed = 0; seed < 120 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rig rig(RandomMoves(seed).text);
    rig.set_input(inputs);
    EXPECT_EQ(rig.run(seed % 3 == 0 ? 44 : 64, 5).fault.value_or(Fault{}).message, "");
    EXPECT_TRUE(rig.result.out_of_bounds.empty());
  }
}

}  // namespace
}  // namespace wg::sim
