// What ptxas is taken to make of PTX, and how long one warp takes for it.
#include "modelled.h"

namespace wg::sim {
namespace {

using testing::DoubleNear;

TEST(MachineCode, DivisionAndRootsCountWhatTheyBecomeAsEstimates) {
  const std::string load = "ld.global.f32 %f0, [%rd4]; ld.global.f64 %d0, [%rd0];";
  const Modelled exact = modelled(load + "add.f32 %f1, %f0, %f0; st.global.f32 [%rd4], %f1;");
  EXPECT_EQ(exact[metrics::fadd], 32);
  EXPECT_FALSE(exact.metrics.at(metrics::fadd).estimated);

  const Modelled quotient = modelled(load + "div.rn.f32 %f1, %f0, %f0;");
  EXPECT_EQ(quotient[metrics::ffma], 5 * 32);
  EXPECT_TRUE(quotient.metrics.at(metrics::ffma).estimated);
  EXPECT_FALSE(quotient.metrics.at(metrics::dfma).estimated);
  const Modelled root = modelled(load + "sqrt.rn.f64 %d1, %d0;");
  EXPECT_EQ(root[metrics::dmul] + 2 * root[metrics::dfma], 13 * 32);
}

TEST(MachineCode, AProductJoinsItsSumsUnlessItIsRoundedOrKept) {
  const auto multiplications = [](const std::string& code) {
    return modelled("ld.global.f32 %f0, [%rd4];" + code + "add.f32 %f2, %f1, %f0;")[metrics::fmul];
  };
  EXPECT_EQ(multiplications("mul.f32 %f1, %f0, %f0;"), 0);
  EXPECT_EQ(multiplications("mul.rn.f32 %f1, %f0, %f0;"), 32);
  EXPECT_EQ(multiplications("mul.f32 %f1, %f0, %f0; st.global.f32 [%rd4], %f1;"), 32);
}

TEST(MachineCode, IntegerDivisionIsASequenceUnlessItIsByAConstant) {
  const auto issued = [](const std::string& operation) {
    return modelled("xor.b32 %r1, %r0, 64;" + operation).work.issued;
  };
  EXPECT_GT(issued("div.s32 %r2, %r0, %r1;"), issued("div.s32 %r2, %r0, 7;") + 10);
  EXPECT_GT(issued("div.s32 %r2, %r0, 7;"), issued("add.s32 %r2, %r0, 7;"));
}

TEST(MachineCode, BitsThatAreKnownOrUnreadCostNothing) {
  const auto issued = [](const std::string& code) { return modelled("ld.global.u64 %rd1, [%rd0];" + code).work.alu; };
  EXPECT_EQ(issued("and.b64 %rd2, %rd1, 1023;") + 1, issued("and.b64 %rd2, %rd1, %rd0;"));
  EXPECT_EQ(issued("shr.u64 %rd2, %rd1, 40;") + 1, issued("shr.u64 %rd2, %rd1, 8;"));
  EXPECT_EQ(issued("sub.s64 %rd2, %rd1, %rd0; cvt.u32.u64 %r1, %rd2;") + 1, issued("sub.s64 %rd2, %rd1, %rd0;"));
  EXPECT_EQ(issued("ld.global.u8 %r1, [%rd0]; and.b32 %r2, %r1, 255;") + 1,
            issued("ld.global.u32 %r1, [%rd0]; and.b32 %r2, %r1, 255;"));
}

TEST(MachineCode, DataThatCannotChangeIsLoadedOnce) {
  const auto loads = [](const char* kind, int offset) {
    return modelled(format("ld.global{0}.f32 %f0, [%rd4]; ld.global{0}.f32 %f1, [%rd4+{1}];", kind, offset)).work.lsu;
  };
  EXPECT_EQ(loads(".nc", 0), 1);
  EXPECT_EQ(loads(".nc", 4), 2);
  EXPECT_EQ(loads("", 0), 2);
}

TEST(MachineCode, AShortIfNeedsNoBranchUnlessItLeavesOrHasAnAtomic) {
  const auto trips = [](const char* inside, const char* after) {
    return modelled(format(R"(ld.global.f32 %f0, [%rd4]; st.shared.f32 [s], %f0; setp.eq.u32 %p, %r0, 99; @%p bra past;
      {} ld.global.f32 %f1, [%rd4+4096]; add.f32 %f2, %f1, %f1; past: {})",
                           inside, after))
        .work.path_l2_trips;
  };
  const char* const more = "add.u32 %r1, %r0, 1;";
  EXPECT_EQ(trips("", more), 1);
  EXPECT_EQ(trips("", ""), 2);
  EXPECT_EQ(trips("red.shared.add.u32 [s+4], 1;", more), 2);
}

TEST(MachineCode, SharedLoadsOfAnUnrolledLoopMerge) {
  // Groups of lanes walk along rows of their own, which all start in one bank.
  const auto walk = [](int group_bits, int offset, const char* pragma) {
    const std::string load = format("shl.b32 %r4, %r9, 2; add.u32 %r5, %r3, %r4; ld.shared.f32 %f0, [%r5+{}];", offset);
    return modelled(format("shr.u32 %r1, %r0, {}; mov.u32 %r2, s; mad.lo.u32 %r3, %r1, 256, %r2; {}", group_bits,
                           repeated(8, load, pragma)));
  };
  const Modelled halves = walk(4, 0, ""), lanes = walk(0, 0, "");
  EXPECT_EQ(halves[metrics::shared_load_requests], 2);
  EXPECT_EQ(halves[metrics::shared_load_conflicts], 0);
  EXPECT_FALSE(halves.metrics.at(metrics::shared_load_conflicts).estimated);
  EXPECT_EQ(lanes[metrics::shared_load_conflicts], 2 * 28);
  EXPECT_TRUE(lanes.metrics.at(metrics::shared_load_conflicts).estimated);
  for (const Modelled& kept : {walk(4, 4, ""), walk(4, 0, not_unrolled)})
    EXPECT_EQ(kept[metrics::shared_load_conflicts], 8);
}

TEST(MachineCode, LanesTakeTurnsAtOneRealButIntegersAreCombined) {
  EXPECT_EQ(modelled("mov.f32 %f0, 1.0; red.global.add.f32 [%rd0], %f0;", {64}).work.atomic_passes, 64);
  EXPECT_EQ(modelled("red.global.add.u32 [%rd0], 1;", {64}).work.atomic_passes, 2);
  EXPECT_EQ(modelled("red.shared.add.u32 [s], %r0;")[metrics::shared_atomic_wavefronts], 1);
  EXPECT_EQ(modelled("red.shared.add.f32 [s], 1.0;")[metrics::shared_atomic_wavefronts], 32);
}

TEST(WarpPath, IndependentLoadsShareARoundTripAndDependentOnesDoNot) {
  const auto trips = [](const std::string& between) {
    return modelled("ld.global.u64 %rd1, [%rd0];" + between + "add.s64 %rd5, %rd1, %rd2; st.global.u64 [%rd0], %rd5;")
        .work.path_l2_trips;
  };
  const std::string store = "st.global.u64 [%rd6+8], %rd1;", pointer = "mad.wide.u32 %rd6, %r0, 8, %rd0;";
  EXPECT_EQ(trips("ld.global.u64 %rd2, [%rd0+512];"), 1);
  EXPECT_EQ(trips("add.s64 %rd3, %rd0, %rd1; ld.global.u64 %rd2, [%rd3+512];"), 2);
  EXPECT_EQ(trips(pointer + store + "ld.global.u64 %rd2, [%rd0+512];"), 2);
  EXPECT_EQ(trips(pointer + store + "ld.global.nc.u64 %rd2, [%rd0+512];"), 1);
}

TEST(WarpPath, ALoadBeforeALoopIsAwaitedOnce) {
  const std::string sum = "mov.f32 %f1, 0.0; ld.global.f32 %f0, [%rd4];" + repeated(100, "add.f32 %f1, %f1, %f0;");
  EXPECT_THAT(modelled(sum).work.path_l2_trips, DoubleNear(1, 0.01));
}

TEST(WarpPath, ALoadBeforeALoopHidesNoneInIt) {
  const std::string pass = "ld.global.f32 %f2, [%rd0+4096]; add.f32 %f3, %f2, %f0; add.s64 %rd0, %rd0, 128;";
  const std::string loop = repeated(100, pass, not_unrolled);
  EXPECT_THAT(modelled("ld.global.f32 %f0, [%rd4];" + loop).work.path_l2_trips, DoubleNear(101, 1));
}

TEST(WarpPath, PassesOfAnUnrolledLoopWaitTogetherUnlessOneFindsTheNextAddress) {
  const auto trips = [](const char* step) {
    const std::string pass =
        format("ld.global.u64 %rd1, [%rd0]; add.s64 %rd2, %rd1, 128; add.s64 %rd0, %rd0, {};", step);
    return modelled(repeated(64, pass)).work.path_l2_trips;
  };
  EXPECT_LE(trips("128"), 16);
  EXPECT_THAT(trips("%rd2"), DoubleNear(64, 1));
}

TEST(WarpPath, LoadsPassTheStoresOfEarlierPassesOnlyIfTheyShareARegister) {
  const auto trips = [](const char* stored) {
    const std::string pass =
        format("ld.global.f32 %f0, [%rd4]; st.global.f32 [{}], %f0; add.s64 %rd4, %rd4, 128; add.s64 %rd0, %rd0, 128;",
               stored);
    return modelled("add.s64 %rd0, %rd0, 65536;" + repeated(256, pass)).work.path_l2_trips;
  };
  EXPECT_THAT(trips("%rd4"), DoubleNear(64, 1));
  EXPECT_THAT(trips("%rd0"), DoubleNear(256, 1));
}

TEST(WarpPath, ALoopOfUnknownLengthIsUnrolledIfItsSignedCounterIsCompared) {
  // An earlier loop has the same counter, as where nvcc does the odd passes first.
  const auto trips = [](const char* test) {
    return modelled(format(R"(.reg .pred %q; mov.u32 %r1, %ntid.x; mov.u32 %r9, 0;
      first: add.s32 %r9, %r9, 1; setp.lt.s32 %q, %r9, 0; @%q bra first;
      again: ld.global.f32 %f0, [%rd4]; add.f32 %f1, %f1, %f0; add.s64 %rd4, %rd4, 4096; add.s32 %r9, %r9, 1; {}
      @%p bra again;)",
                           test),
                    {65})
        .work.path_l2_trips;
  };
  EXPECT_THAT(trips("setp.lt.s32 %p, %r9, %r1;"), DoubleNear(16, 1));
  EXPECT_THAT(trips("setp.lt.u32 %p, %r9, %r1;"), DoubleNear(64, 1));
  EXPECT_THAT(trips("sub.s32 %r2, %r9, %r1; setp.ne.s32 %p, %r2, 0;"), DoubleNear(64, 1));
}

TEST(WarpPath, ABlocksFenceWaitsForItsGlobalStores) {
  EXPECT_EQ(modelled("st.shared.u32 [s], 1; membar.cta;").work.path_l2_trips, 0);
  EXPECT_EQ(modelled("st.global.u32 [%rd4], 1; membar.cta; membar.cta;").work.path_l2_trips, 1);
}

TEST(WarpPath, ALoadOnEitherPathIsAwaitedWhereTheyJoin) {
  const std::string either = R"(setp.eq.u32 %p, %r11, 9; @%p bra other; ld.global.f32 %f0, [%rd4]; bra join;
    other: mov.f32 %f0, 1.0; join: add.f32 %f1, %f0, %f0;)";
  EXPECT_EQ(modelled(either).work.path_l2_trips, 1);
}

TEST(WarpPath, ALoopThatOneWarpRunsTakesAsLongAsIfAllDid) {
  const std::string loop = "mov.f32 %f0, 1.0;" + repeated(1000, "fma.rn.f32 %f0, %f0, %f0, %f0;", not_unrolled);
  const double alone = modelled("setp.ge.u32 %p, %r0, 32; @%p bra done;" + loop + "done:", {256}).work.path_cycles;
  EXPECT_THAT(alone / modelled(loop, {256}).work.path_cycles, DoubleNear(1, 0.05));
}

}  // namespace
}  // namespace wg::sim
