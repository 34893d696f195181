// Unrolled blocks against ordinary ones. Rig::run compares the results and every count.
#include <random>

#include "base/format.h"
#include "sim/exec/worker.h"
#include "sim/harness.h"
#include "sim/image.h"

namespace wg::sim {
namespace {

// Arithmetic on the indices of threads and blocks, whose results choose branches and addresses.
class RandomIndexing {
 public:
  explicit RandomIndexing(uint64_t seed) : random_(seed) {
    text =
        R"(.shared .align 4 .b8 tile[1024]; mov.u32 %r0, 1; mov.u32 %r1, gid; mov.u32 %r2, tid; mov.u32 %r3, %ctaid.x;
              shr.u32 %r4, tid, 4; mad.lo.s32 %r5, %ctaid.x, -64, tid; mov.u32 %r9, 0; again:)";
    for (uint32_t part = 0; part < 4; ++part) {
      for (uint32_t count = random_() % 4; count > 0; --count) add_arithmetic();
      const char* relation = pick({"lt.s32", "lt.u32", "le.s32", "gt.u32", "ge.s32", "ne.u32", "eq.s32"});
      text += format("setp.{} %p0, {}, {}; @%p0 bra skip{};", relation, variable(), operand(), part);
      if (random_() % 2 == 0) add_arithmetic();
      add_access();
      text += format("skip{}: {}", part, random_() % 2 == 0 ? "bar.sync 0;" : "");
    }
    text += "add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, 2; @%p1 bra again;";
    text += format("mad.lo.u32 %r0, %r0, 31, {}; st.global.u32 [mine], %r0;", variable());
  }

  std::string text;

 private:
  const char* pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }
  std::string variable() { return format("%r{}", 1 + random_() % 5); }
  const char* constant() {
    return pick({"0", "1", "3", "7", "40", "64", "127", "200", "1000", "-1", "-64", "0x7fffff00"});
  }
  std::string operand() { return random_() % 3 == 0 ? variable() : constant(); }

  void add_arithmetic() {
    const std::string to = variable(), from = variable();
    switch (random_() % 6) {
      case 0: text += format("{} {}, {}, {};", pick({"shl.b32", "shr.u32", "shr.s32"}), to, from, random_() % 9); break;
      case 1:
        text += format("setp.lt.s32 %p2, {0}, {1}; selp.b32 {2}, {0}, {3}, %p2;", from, constant(), to, operand());
        break;
      case 2:
        text += format("mul.wide.s32 %rd2, {}, {}; shr.u64 %rd2, %rd2, 3; cvt.u32.u64 {}, %rd2;", from, constant(), to);
        break;
      default:
        text += format("{} {}, {}, {};",
                       pick({"add.s32", "sub.s32", "mul.lo.s32", "and.b32", "or.b32", "xor.b32", "min.s32", "max.u32",
                             "div.s32", "div.u32", "rem.s32", "rem.u32"}),
                       to, from, operand());
    }
  }

  void add_access() {
    const std::string index = variable();
    switch (random_() % 5) {
      case 0:
        text += format("and.b32 %r6, {}, 255; mad.lo.u32 %r6, %r6, 4, tile; ld.shared.u32 %r7, [%r6];", index);
        break;
      case 1: text += "mad.lo.u32 %r6, tid, 4, tile; st.shared.u32 [%r6+8], %r0; mov.u32 %r7, 5;"; break;
      case 2: text += "and.b32 %r6, %r0, 1023; mad.wide.u32 %rd0, %r6, 4, in; ld.global.u32 %r7, [%rd0];"; break;
      default:
        text +=
            format(R"(setp.lt.u32 %p3, {0}, 50000; mul.wide.u32 %rd0, {0}, {1}; add.s64 %rd1, in, %rd0; mov.u32 %r7, 9;
                          @%p3 ld.global.{2} %r7, [%rd1+8];)",
                   index, pick({"4", "12"}), pick({"u32", "u8"}));
    }
    text += "mad.lo.u32 %r0, %r0, 31, %r7;";
  }

  std::mt19937_64 random_;
};

// How many blocks run in the ordinary way, as a launch from a program would have it.
uint64_t ordinary_blocks_of(Rig& rig, const Shape& blocks, const Shape& threads) {
  const std::array parameters{rig.in, rig.out};
  const LaunchConfig config{.grid = blocks, .block = threads, .parameters = std::as_bytes(std::span(parameters))};
  const Kernel& kernel = *rig.module.find_kernel("kernel");
  Grid grid{kernel.image->program_to_launch(kernel.function, config, false), config, rig.memory};
  grid.end_block = volume_of(blocks);
  Worker worker(grid);
  worker.run([] {});
  EXPECT_EQ(worker.blocks_finished, volume_of(blocks));
  return worker.unroller.ordinary_blocks();
}

TEST(UnrolledBlocks, AgreeWithOrdinaryOnesOnRandomIndexing) {
  const std::vector<uint32_t> inputs = tabulate(160'000, [](uint32_t i) { return i * 2654435761U; });
  for (uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rig rig(RandomIndexing(seed).text);
    rig.set_input(inputs);
    rig.config.multiprocessors = 3;
    rig.config.resident_blocks = 6;
    EXPECT_EQ(rig.run(seed % 3 == 0 ? 48 : 64, 40).fault.value_or(Fault{}).message, "");
  }
}

TEST(UnrolledBlocks, StandInForTheInsideOfAStencil) {
  if (best_fast_paths() == FastPaths::none) GTEST_SKIP() << "this machine has no fast paths";
  Rig rig(R"(
    mad.lo.u32 %r1, %ctaid.x, 8, %tid.x; mad.lo.u32 %r2, %ctaid.y, 8, %tid.y; mad.lo.u32 %r3, %r2, 512, %r1;
    sub.u32 %r4, %r1, 1; sub.u32 %r5, %r2, 1; setp.gt.u32 %p0, %r4, 509; setp.gt.u32 %p1, %r5, 509; or.pred %p0, %p0, %p1;
    @%p0 ret; mad.wide.u32 %rd0, %r3, 4, in; ld.global.u32 %r6, [%rd0+-2048]; ld.global.u32 %r7, [%rd0+4];
    add.u32 %r6, %r6, %r7; mad.wide.u32 %rd1, %r3, 4, out; st.global.u32 [%rd1], %r6;)");
  rig.set_input(tabulate(512 * 512, [](uint32_t i) { return i; }));
  EXPECT_LT(ordinary_blocks_of(rig, {64, 64, 1}, {8, 8, 1}), 64 * 64 / 8);
  EXPECT_EQ(rig.output(512 * 512),
            tabulate(512 * 512, [](uint32_t i) { return i % 512 - 1 < 510 && i / 512 - 1 < 510 ? 2 * i - 511 : 0; }));
}

TEST(UnrolledBlocks, NeverStandInWhereDataChoosesABranch) {
  Rig rig(R"(mad.wide.u32 %rd0, gid, 4, in; ld.global.u32 %r0, [%rd0]; setp.ne.u32 %p0, %r0, 0;
             @%p0 st.global.u32 [mine], %r0;)");
  rig.set_input(tabulate(4096 * 32, [](uint32_t i) { return i == 100'000 ? 7 : 0; }));
  EXPECT_EQ(ordinary_blocks_of(rig, {4096, 1, 1}, {32, 1, 1}), 4096);
  EXPECT_EQ(rig.output(100'001).back(), 7);
}

TEST(UnrolledBlocks, LeaveABlockThatGoesOutOfBoundsToBeReported) {
  Rig rig(format("ld.global.u32 %r0, [mine+{}]; st.global.u32 [mine], %r0;", Rig::buffer_bytes - 4 * 3000));
  rig.run(64, 48);
  ASSERT_EQ(rig.result.out_of_bounds.size(), 1);
  EXPECT_EQ(rig.result.out_of_bounds[0].block[0], 3000 / 64);
  EXPECT_EQ(rig.result.out_of_bounds[0].thread[0], 3000 % 64);
}

TEST(UnrolledBlocks, NameTheThreadWhoseDataLeadsToAFault) {
  Rig rig(
      "mad.wide.u32 %rd0, gid, 4, in; ld.global.u32 %r0, [%rd0]; mad.wide.u32 %rd1, %r0, 4, out; st.u32 [%rd1], 1;");
  rig.set_input(tabulate(96 * 20, [](uint32_t i) { return i == 96 * 11 + 70 ? 1 << 30 : i; }));
  const Fault fault = rig.run(96, 20).fault.value_or(Fault{});
  rig.config.jit = Jit::at_once;
  for (const Fault& found : {fault, rig.run_once().fault.value_or(Fault{})}) {
    EXPECT_EQ(found.kind, FaultKind::illegal_address);
    EXPECT_EQ(found.block[0], 11);
    EXPECT_EQ(found.thread[0], 70);
  }
}

TEST(DeferredSums, AreSeenByALaterLoadOfTheSameThread) {
  // Each block adds to a word of its own, and only the last one reads it back.
  Rig rig(R"(
    mad.wide.u32 %rd0, %ctaid.x, 4, out; mov.u32 %r9, 0;
    again: red.global.add.u32 [%rd0], 1; add.u32 %r9, %r9, 1; setp.lt.u32 %p0, %r9, 1000; @%p0 bra again;
    setp.ne.u32 %p1, %ctaid.x, 7; @%p1 ret; ld.global.u32 %r0, [%rd0]; st.global.u32 [out+64], %r0;)");
  rig.run(32, 10);
  EXPECT_THAT(rig.output(10), testing::Each(32'000));
  EXPECT_EQ(rig.output(17)[16], 32'000);
}

TEST(DeferredSums, AreNotForAKernelThatReleasesThem) {
  const auto deferred_bytes = [](const char* ending) {
    const Rig rig(format("red.global.add.u32 [mine], 1; {}", ending));
    const Kernel& kernel = *rig.module.find_kernel("kernel");
    return kernel.image->program_to_launch(kernel.function, {}, false).deferred_word_bytes;
  };
  EXPECT_EQ(deferred_bytes("st.global.u32 [in], 1;"), best_fast_paths() == FastPaths::none ? 0 : 4);
  for (const char* ending :
       {"st.release.gpu.global.u32 [in], 1;", "red.release.gpu.global.add.u32 [in], 1;", "membar.gl;"})
    EXPECT_EQ(deferred_bytes(ending), 0) << ending;
}

TEST(DeferredSums, LoseNothingAcrossThreads) {
  Rig rig("and.b32 %r1, gid, 63; mad.wide.u32 %rd0, %r1, 8, out; red.global.add.u64 [%rd0], 0x100000001;");
  rig.config.threads = 3;
  rig.run(256, 2048);
  EXPECT_THAT(rig.output<uint64_t>(64), testing::Each(0x100000001 * 256 * 2048 / 64));
}

}  // namespace
}  // namespace wg::sim
