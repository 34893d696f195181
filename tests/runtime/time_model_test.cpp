// The time model against bounds that follow from a GPU's attributes, on kernels that the simulator really runs.
#include "modelled.h"

namespace wg::sim {
namespace {

using testing::DoubleNear;

double microseconds(const char* gpu, const Workload& work) {
  return estimate_time(gpu::choose(gpu), work).duration_ns / 1e3;
}

// An H100 took 32 and 8 cycles for these strides, and 4 for one address of 16 bytes.
TEST(Workload, ARequestHoldsL1AsLongAsItsBusiestBank) {
  const auto cycles = [](int stride, const char* load) {
    return modelled(format("mad.wide.u32 %rd1, %r0, {}, %rd0; {}, [%rd1];", stride, load)).work.l1_wavefronts;
  };
  EXPECT_EQ(cycles(128, "ld.global.f32 %f0"), 32);
  EXPECT_THAT(cycles(132, "ld.global.f32 %f0"), DoubleNear(12, 4));
  EXPECT_EQ(cycles(0, "ld.global.v4.f32 {%f0, %f1, %f2, %f3}"), 4);
}

TEST(Workload, RowsOfTheirOwnOverflowL1OnlyWhereTooManyThreadsHaveOne) {
  const auto sectors_per_load = [](uint32_t threads) {
    const std::string pass = "ld.global.f32 %f0, [%rd1]; add.s64 %rd1, %rd1, 4;";
    const Modelled rows =
        modelled("mad.wide.u32 %rd1, %r0, 1024, %rd0;" + repeated(128, pass, not_unrolled), {threads});
    return rows.work.l2_read_sectors / (128 * threads);
  };
  EXPECT_THAT(sectors_per_load(256), DoubleNear(0.125, 0.02));
  EXPECT_GT(sectors_per_load(1024), 0.5);
}

TEST(Workload, ThreadsOfABlockRetryAFloatAtomicOnOneSharedAddress) {
  EXPECT_EQ(
      modelled("mov.u32 %r1, s; mad.lo.u32 %r2, %r0, 4, %r1; red.shared.add.f32 [%r2], 1.0;", {128})[metrics::fadd],
      128);
  EXPECT_THAT(modelled("red.shared.add.f32 [s], 1.0;", {128})[metrics::fadd] / 128, DoubleNear(45, 20));
}

TEST(Workload, SpillsAddTraffic) { EXPECT_NEAR(modelled("", {.spilled_bytes = 40}).work.lsu, 20, 1e-9); }

TEST(TimeModel, ALongKernelRunsNearThePeakOfItsBusiestUnit) {
  const Workload grid{.blocks = 8200, .warps_per_block = 8, .resident_blocks = 6};
  Workload copy = grid;
  copy.dram_bytes = 936e6;  // An RTX 3090 moves 936 GB/s, and does 35.6 TFLOP/s, or a 64th of that in doubles.
  EXPECT_THAT(microseconds("rtx3090", copy), DoubleNear(1060, 60));
  Workload singles = grid;
  singles.issued = singles.fma = 35.6e9 / 64;
  EXPECT_THAT(microseconds("rtx3090", singles), DoubleNear(1150, 150));
  Workload doubles = grid;
  doubles.issued = doubles.fp64 = singles.fma / 64;
  EXPECT_THAT(microseconds("rtx3090", doubles), DoubleNear(1100, 100));
}

TEST(TimeModel, WaitingGoesByWaves) {
  const auto with = [](double blocks, double resident) {
    return microseconds("t4", {.blocks = blocks, .resident_blocks = resident, .path_cycles = 1e6});
  };
  EXPECT_THAT(with(160, 4) / with(1, 4), DoubleNear(1, 0.01));
  EXPECT_THAT(with(161, 4) / with(160, 4), DoubleNear(2, 0.02));
  EXPECT_THAT(with(160, 1) / with(160, 4), DoubleNear(4, 0.04));
}

TEST(TimeModel, OneHeavyBlockHoldsUpTheGrid) {
  // Every block runs the loop, and the first `heavy` ones for 100 times as long.
  const auto with = [](int heavy) {
    return modelled(format(R"(setp.lt.u32 %p, %r11, {}; selp.u32 %r9, 10000, 100, %p; mov.f32 %f0, 1.0;
      again: {} fma.rn.f32 %f0, %f0, %f0, %f0; sub.u32 %r9, %r9, 1; setp.ne.u32 %p, %r9, 0; @%p bra again;)",
                           heavy, not_unrolled),
                    {32, 64})
        .microseconds();
  };
  EXPECT_THAT(with(1) / with(64), DoubleNear(1, 0.2));
}

TEST(TimeModel, HostMemoryComesAtTheRateOfTheBus) {
  const char* const read = "ld.global.f32 %f0, [%rd4];";
  const Modelled pinned = modelled(read, {256, 4096, "rtx3090", MemoryKind::pinned});
  EXPECT_THAT(pinned.microseconds(), DoubleNear((4 << 20) / 25e3, 15));
  EXPECT_GT(pinned[metrics::bus_utilization], 70);
  EXPECT_EQ(pinned[metrics::dram_read_bytes], 0);
  EXPECT_EQ(pinned[metrics::host_read_sectors], (4 << 20) / 32);
  EXPECT_THAT(modelled(read, {256, 4096, "rtx4060", MemoryKind::pinned}).microseconds() / pinned.microseconds(),
              DoubleNear(2, 0.1));
  EXPECT_FALSE(modelled(read, {256, 4096}).metrics.contains(metrics::bus_utilization));
}

TEST(TimeModel, AnAccessToHostMemoryCountsThoughNoSampleHasIt) {
  const char* const flag = "setp.eq.u32 %p, %r10, 32; @%p st.global.u32 [%rd0], 1;";
  EXPECT_EQ(modelled(flag, {32, 2, "rtx3090", MemoryKind::pinned})[metrics::host_write_sectors], 1);
}

TEST(TimeModel, AtomicsOnOneLineWaitForEachOther) {
  const auto with = [](const char* address) {
    return modelled(format("red.global.add.f32 [{}], 1.0;", address), {256, 256}).microseconds();
  };
  EXPECT_GT(with("%rd0"), 10 * with("%rd4"));
}

TEST(TimeModel, StoresToOneLineWaitForEachOtherUnlessEachBlockHasItsOwn) {
  const auto with = [](int bytes_apart, const char* gpu) {
    return modelled(format("mad.wide.u32 %rd1, %r11, {}, %rd0;", bytes_apart) +
                        repeated(64, "st.global.u32 [%rd1], %r9;", not_unrolled),
                    {32, 2048, gpu})
        .microseconds();
  };
  for (const char* gpu : {"rtx3090", "t4"}) EXPECT_GT(with(0, gpu), 3 * with(128, gpu)) << gpu;
}

TEST(Workload, ErrorCorrectionCostsMoreForHalfLines) {
  const auto over_plain = [](int stride) {
    const std::string read = format("mad.wide.u32 %rd1, %r10, {}, %rd0; ld.global.f32 %f0, [%rd1];", stride);
    return modelled(read, {256, 128, "a10"}).work.dram_bytes / modelled(read, {256, 128, "rtx3090"}).work.dram_bytes;
  };
  EXPECT_THAT(over_plain(4), DoubleNear(1.125, 0.03));
  EXPECT_THAT(over_plain(128), DoubleNear(2, 0.15));
}

TEST(TimeModel, OtherBlocksHideAPhaseThatALoneBlockShows) {
  const auto stretch = [](double resident) {
    Workload work{.blocks = 8200, .warps_per_block = 8, .resident_blocks = resident, .issued = 1e9};
    const double even = microseconds("rtx3090", work);
    work.phase_stretch = 2;
    return microseconds("rtx3090", work) / even;
  };
  EXPECT_GT(stretch(1), 1.15);
  EXPECT_LT(stretch(8), 1.06);
}

TEST(TimeModel, TensorRatesGoByTypeAndChip) {
  const auto product = [](const char* gpu, bool sums_singles) {
    return modelled(sums_singles
                        ? "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%f0, %f1, %f2, %f3}, {%r0, %r0}, "
                          "{%r0}, {%f4, %f4, %f4, %f4};"
                        : "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%r1, %r2}, {%r0, %r0}, {%r0}, {%r0, %r0};",
                    {.gpu = gpu})
        .work;
  };
  EXPECT_EQ(product("rtx3090", false).tensor_cycles, 2);
  EXPECT_EQ(product("rtx3090", true).tensor_cycles, 4);
  EXPECT_EQ(product("a10", true).tensor_cycles, 2);
  EXPECT_EQ(product("gtx1650", true).tensor_cycles, 0);
  EXPECT_EQ(product("gtx1650", true).fp16, 16);
}

TEST(TimeModel, TheRangeIsWiderWhereTheModelKnowsLess) {
  const auto width = [](const Workload& work) {
    const TimeEstimate time = estimate_time(gpu::choose("a100"), work);
    EXPECT_LT(time.low_ns, time.duration_ns);
    EXPECT_GT(time.high_ns, time.duration_ns);
    return time.high_ns / time.low_ns;
  };
  EXPECT_LT(width({.blocks = 1e4, .resident_blocks = 8, .dram_bytes = 1e9}), width({.path_l2_trips = 1e4}));
}

TEST(Stalls, AreChargedWhereTheWarpWaits) {
  const Modelled stream =
      modelled("ld.global.f32 %f0, [%rd4]; add.f32 %f1, %f0, %f0; st.global.f32 [%rd4], %f1;", {256, 4096});
  EXPECT_GT(stream[metrics::stall_long_scoreboard], stream[metrics::cycles_per_issue] / 2);
  EXPECT_GT(stream.samples.at("add.f32").at("smsp__pcsamp_warps_issue_stalled_long_scoreboard"),
            stream[metrics::pc_samples] / 2);

  const std::string serial = "mov.f32 %f0, 1.0;" + repeated(200, "fma.rn.f32 %f0, %f0, %f0, %f0;", not_unrolled);
  const Modelled uneven = modelled("setp.ge.u32 %p, %r0, 32; @%p bra done;" + serial + "done: bar.sync 0;", {256});
  EXPECT_GT(uneven.samples.at("bar.sync").at("smsp__pcsamp_warps_issue_stalled_barrier"),
            0.7 * uneven[metrics::pc_samples]);

  const Modelled conflicts = modelled("mov.u32 %r1, s; and.b32 %r2, %r0, 31; mad.lo.u32 %r3, %r2, 128, %r1;" +
                                          repeated(20, "st.shared.u32 [%r3], %r9;"),
                                      {256, 328});
  EXPECT_GT(conflicts[metrics::stall_mio_throttle], conflicts[metrics::cycles_per_issue] / 2);
}

}  // namespace
}  // namespace wg::sim
