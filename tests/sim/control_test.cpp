#include "sim/harness.h"

namespace wg::sim {
namespace {

using testing::Each;
using testing::HasSubstr;

TEST(Divergence, BothSidesRunAndThenJoin) {
  Rig rig(R"(
    and.b32 %r1, tid, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra even;
    mul.lo.u32 %r0, tid, 3; bra join;
    even: add.u32 %r0, tid, 100;
    join: st.global.u32 [mine], %r0;)");
  rig.run();
  EXPECT_EQ(rig.output(32), tabulate(32, [](uint32_t i) { return i % 2 ? i * 3 : i + 100; }));
  EXPECT_EQ(rig.count(Counter::global_store_requests), 1);
  EXPECT_EQ(rig.count(Counter::divergent_branches), 1);
}

TEST(Divergence, LanesLeaveALoopOneByOneAndJoinAfterIt) {
  Rig rig(R"(
    mov.u32 %r0, 0; mov.u32 %r1, 0; bra test;
    done: st.global.u32 [mine], %r0; ret;
    body: add.u32 %r1, %r1, 1; add.u32 %r0, %r0, %r1;
    test: setp.lt.u32 %p0, %r1, tid; @%p0 bra body; bra done;)");
  rig.run(40);
  EXPECT_EQ(rig.output(40), tabulate(40, [](uint32_t i) { return i * (i + 1) / 2; }));
  EXPECT_EQ(rig.count(Counter::global_store_requests), 2);
}

TEST(Divergence, AGuardLeavesOtherLanesAlone) {
  EXPECT_EQ(
      results_of("mov.u32 %r0, 7; setp.lt.u32 %p0, tid, 5; @%p0 add.u32 %r0, %r0, tid; @!%p0 sub.u32 %r0, %r0, 1;"),
      tabulate(32, [](uint32_t i) { return i < 5 ? 7 + i : 6; }));
}

TEST(Divergence, AnIndexedBranchSendsEachLaneItsWay) {
  EXPECT_EQ(results_of(R"(
    rem.u32 %r1, tid, 3; table: .branchtargets a, b, c; brx.idx %r1, table;
    a: mov.u32 %r0, 10; bra end; b: mov.u32 %r0, 11; bra end; c: mov.u32 %r0, 12; end:)"),
            tabulate(32, [](uint32_t i) { return 10 + i % 3; }));
}

TEST(Barriers, OrderSharedMemoryAcrossWarps) {
  EXPECT_EQ(results_of(R"(
    .shared .u32 cells[96]; mov.u32 %r1, cells;
    mad.lo.u32 %r2, tid, 4, %r1; st.shared.u32 [%r2], tid; bar.sync 0;
    sub.u32 %r3, 95, tid; mad.lo.u32 %r2, %r3, 4, %r1; ld.shared.u32 %r0, [%r2];)",
                       96),
            tabulate(96, [](uint32_t i) { return 95 - i; }));
}

TEST(Barriers, DoNotWaitForThreadsThatExited) {
  EXPECT_EQ(results_of("setp.ge.u32 %p0, tid, 40; @%p0 exit; bar.sync 0; mov.u32 %r0, 1;", 128),
            tabulate(128, [](uint32_t i) { return i < 40; }));
}

TEST(Barriers, Reduce) {
  const std::string some = "setp.lt.u32 %p0, tid, 37;";
  EXPECT_THAT(results_of(some + "bar.red.popc.u32 %r0, 0, %p0;", 100), Each(37));
  EXPECT_THAT(results_of(some + "bar.red.and.pred %p1, 0, %p0; selp.u32 %r0, 1, 0, %p1;", 100), Each(0));
  EXPECT_THAT(results_of(some + "bar.red.or.pred %p1, 0, !%p0; selp.u32 %r0, 1, 0, %p1;", 100), Each(1));
}

TEST(Barriers, LetAProducerArriveWithoutWaiting) {
  EXPECT_THAT(results_of(R"(
    .shared .u32 cell; setp.lt.u32 %p0, tid, 32; @%p0 bra consume;
    st.shared.u32 [cell], 9; bar.arrive 3, 64; mov.u32 %r0, 9; bra end;
    consume: bar.sync 3, 64; ld.shared.u32 %r0, [cell]; end:)",
                         64),
              Each(9));
}

TEST(Barriers, OneThatCannotCompleteIsReportedWithItsLine) {
  Rig rig("setp.lt.u32 %p0, tid, 32;\n.loc 1 17 0\n@%p0 bar.sync 1;\n.loc 1 18 0\n@!%p0 bar.sync 2;",
          ".file 1 \"a.cu\"");
  const Fault fault = rig.run(64).fault.value_or(Fault{});
  ASSERT_EQ(fault.kind, FaultKind::deadlock);
  EXPECT_EQ(fault.site->file, "a.cu");
  EXPECT_EQ(fault.site->line, 17);
}

TEST(Progress, ALockPassesBetweenLanesOfOneWarp) {
  Rig rig(R"(
    spin: atom.global.cas.b32 %r1, [out], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra spin;
    ld.volatile.global.u32 %r2, [out+4]; add.u32 %r2, %r2, 1; st.volatile.global.u32 [out+4], %r2;
    membar.gl; atom.global.exch.b32 %r3, [out], 0;)");
  EXPECT_TRUE(rig.run(64, 6).order_dependent);
  EXPECT_EQ(rig.output(2)[1], 64 * 6);
}

TEST(Progress, AWarpWaitsForALaterWarp) {
  EXPECT_THAT(results_of(R"(
    .shared .u32 flag; setp.eq.u32 %p0, tid, 95; @%p0 st.volatile.shared.u32 [flag], 5;
    spin: ld.volatile.shared.u32 %r0, [flag]; setp.eq.u32 %p0, %r0, 0; @%p0 bra spin;)",
                         96),
              Each(5));
}

TEST(Progress, BlocksWaitForAllOthersOnAnyNumberOfThreads) {
  Rig rig(R"(
    setp.ne.u32 %p0, tid, 0; @%p0 bra wait; red.global.add.u32 [out], 1;
    spin: ld.acquire.gpu.global.u32 %r1, [out]; setp.lt.u32 %p0, %r1, %nctaid.x; @%p0 bra spin;
    wait: bar.sync 0; ld.global.u32 %r0, [out]; st.global.u32 [mine+4], %r0;)");
  for (const uint32_t threads : {1, 3}) {
    rig.config.threads = threads;
    rig.run(64, 20);
    EXPECT_THAT(rig.output(64 * 20 + 1), Each(20));
  }
}

TEST(Progress, AGridBarrierThatABlockHasLeftIsReported) {
  Rig rig(R"(
    setp.eq.u32 %p0, %ctaid.x, 2; @%p0 exit; mov.b64 %rd0, {%envreg2, %envreg1}; red.add.u32 [%rd0+4], 1;
    spin: ld.acquire.gpu.u32 %r1, [%rd0+4]; setp.lt.u32 %p0, %r1, %nctaid.x; @%p0 bra spin;)");
  rig.config.cooperative = true;
  EXPECT_EQ(rig.run(1, 4).fault.value_or(Fault{}).kind, FaultKind::deadlock);
}

TEST(Progress, AKernelWaitsForTheHost) {
  Rig rig("spin: ld.volatile.global.u32 %r0, [in]; setp.eq.u32 %p0, %r0, 0; @%p0 bra spin; st.global.u32 [out], %r0;");
  rig.config.progress = [&](LaunchProgress /*progress*/) {
    rig.set_input<uint32_t>({42});
    return false;
  };
  rig.run_once();
  EXPECT_EQ(rig.output(1)[0], 42);
}

constexpr const char* fibonacci = R"(
.func (.param .b32 result) fibonacci(.param .b32 number) {
  .reg .b32 n, a, b; .reg .pred small;
  ld.param.u32 n, [number]; setp.lt.u32 small, n, 2; @small bra done;
  { .param .b32 x, y; sub.u32 a, n, 1; st.param.b32 [x], a; call (y), fibonacci, (x); ld.param.b32 a, [y]; }
  { .param .b32 x, y; sub.u32 b, n, 2; st.param.b32 [x], b; call (y), fibonacci, (x); ld.param.b32 b, [y]; }
  add.u32 n, a, b;
  done: st.param.b32 [result], n; ret;
}
.func (.param .b32 result) twice(.param .b32 number) {
  .reg .b32 n; ld.param.u32 n, [number]; add.u32 n, n, n; st.param.b32 [result], n;
}
.global .u64 functions[2] = {fibonacci, twice};
)";

TEST(Calls, RecurseToADepthForEachLane) {
  EXPECT_THAT(results_of(".param .b32 x, y; st.param.b32 [x], tid; call (y), fibonacci, (x); ld.param.b32 %r0, [y];", 9,
                         fibonacci),
              testing::ElementsAre(0, 1, 1, 2, 3, 5, 8, 13, 21));
}

TEST(Calls, FollowEachLanesPointer) {
  EXPECT_THAT(results_of(R"(
    and.b32 %r1, tid, 1; mov.u64 %rd0, functions; mad.wide.u32 %rd0, %r1, 8, %rd0; ld.global.u64 %rd1, [%rd0];
    .param .b32 x, y; st.param.b32 [x], tid;
    shape: .callprototype (.param .b32 _) _ (.param .b32 _); call (y), %rd1, (x), shape; ld.param.b32 %r0, [y];)",
                         8, fibonacci),
              testing::ElementsAre(0, 2, 1, 6, 3, 10, 8, 14));
}

TEST(Calls, LeaveWhatAllocaGaveAlone) {
  EXPECT_THAT(results_of(R"(
    mad.wide.u32 %rd1, tid, 40, 4; alloca.u64 %rd0, %rd1, 16; add.u64 %rd0, %rd0, %rd1; st.local.u32 [%rd0-4], 100;
    .param .b32 x, y; st.param.b32 [x], tid; call (y), fibonacci, (x); ld.param.b32 %r0, [y];
    ld.local.u32 %r1, [%rd0-4]; add.u32 %r0, %r0, %r1;)",
                         5, fibonacci),
              testing::ElementsAre(100, 101, 101, 102, 103));
  EXPECT_EQ(fault_of("alloca.u64 %rd0, -1;").kind, FaultKind::stack_overflow);
}

TEST(Calls, EndlessRecursionOverflowsTheStack) {
  EXPECT_EQ(fault_of("call again;", 1, ".func again() { call again; }").kind, FaultKind::stack_overflow);
}

TEST(Calls, AWildPointerIsAFault) {
  EXPECT_THAT(fault_of("shape: .callprototype _ (); call in, (), shape;").message, HasSubstr("not a device function"));
}

TEST(Refusals, NameTheInstructionTheModifierOrTheFunction) {
  EXPECT_THAT(fault_of("tcgen05.fence::before_thread_sync;").message, HasSubstr("cannot execute tcgen05.fence"));
  EXPECT_THAT(fault_of("add.frob.u32 %r0, 1, 2;").message, HasSubstr("its modifier .frob"));
  EXPECT_THAT(fault_of("call cudaLaunchDevice;", 1, ".extern .func cudaLaunchDevice();").message,
              HasSubstr("the function cudaLaunchDevice"));
  EXPECT_EQ(fault_of("mov.u32 %r0, %pm0;").kind, FaultKind::unsupported);
}

TEST(Refusals, WaitUntilAThreadReachesTheInstruction) {
  EXPECT_THAT(results_of("setp.gt.u32 %p0, tid, 99; @%p0 frobnicate; mov.u32 %r0, 1;"), Each(1));
}

TEST(Faults, ThatOfTheEarliestBlockStands) {
  Rig rig("setp.gt.u32 %p0, gid, 1000; @%p0 trap;");
  rig.config.threads = 4;
  const Fault fault = rig.run(32, 500).fault.value_or(Fault{});
  EXPECT_EQ(fault.block, (Shape{31, 0, 0}));
  EXPECT_EQ(fault.thread, (Shape{9, 0, 0}));
}

}  // namespace
}  // namespace wg::sim
