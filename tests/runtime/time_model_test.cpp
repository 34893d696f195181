// The time model against bounds that follow from a GPU's attributes, on kernels that the simulator really runs.
#include <gmock/gmock.h>

#include "base/format.h"
#include "gpu/catalogue.h"
#include "metrics/names.h"
#include "sim/timing/launch_model.h"
#include "sim/timing/stalls.h"

namespace wg::sim {
namespace {

using testing::DoubleNear;

struct ModelSetting {
  uint32_t threads = 32;
  uint32_t blocks = 1;
  const char* gpu = "rtx3090";
  MemoryKind memory = MemoryKind::device;
  uint32_t spilled_bytes = 0;
};

struct Modelled {
  Workload work;
  TimeEstimate time;
  std::map<std::string_view, Metric> metrics;
  std::map<std::string, std::map<std::string_view, double>> samples;  // By the instruction's opcode and modifiers.

  double operator[](std::string_view metric) const { return metrics.at(metric).value; }
  double microseconds() const { return time.duration_ns / 1e3; }
};

// In `body`, %rd0 points to zeros, %r0 is the thread's number in its block, and %rd4 points to its own word of them.
Modelled modelled(const std::string& body, const ModelSetting& setting = {}) {
  DeviceMemory memory;
  const Module module(memory, {format(R"(.version 8.0 .target sm_80 .address_size 64
    .entry k(.param .u64 p) {{
      .reg .b64 %rd<8>; .reg .b32 %r<12>; .reg .f32 %f<8>; .reg .f64 %d<4>; .reg .pred %p; .shared .align 16 .b8 s[8192];
      ld.param.u64 %rd0, [p]; mov.u32 %r0, %tid.x; mov.u32 %r11, %ctaid.x; mad.lo.u32 %r10, %r11, {}, %r0;
      mad.wide.u32 %rd4, %r10, 4, %rd0; {} ret; }})",
                                      setting.threads, body)});
  const uint64_t zeros = memory.allocate(4 << 20, setting.memory);
  const gpu::Gpu gpu = gpu::choose(setting.gpu);
  const auto multiprocessors = static_cast<uint32_t>(gpu.multiprocessor_count);
  const LaunchResult result = launch(*module.find_kernel("k"), {.grid = {setting.blocks, 1, 1},
                                                                .block = {setting.threads, 1, 1},
                                                                .parameters = std::as_bytes(std::span(&zeros, 1)),
                                                                .architecture = gpu.architecture(),
                                                                .multiprocessors = multiprocessors,
                                                                .resident_blocks = 4 * multiprocessors});
  EXPECT_FALSE(result.fault) << result.fault->message;
  const LaunchModel model(
      gpu, {setting.blocks, setting.threads, 4, 96 << 10, 0, setting.spilled_bytes, setting.spilled_bytes}, result);
  const Stalls stalls(gpu, result, model.path, model.work, model.time);
  Modelled all{model.work, model.time};
  std::vector<Metric> metrics = model.metrics();
  stalls.add_totals(metrics);
  for (const Metric& metric : metrics) all.metrics.emplace(metric.name, metric);
  for (size_t site = 0; site < result.sites.size(); ++site) {
    const std::string& text = result.sites[site].site->instruction;
    metrics.clear();
    stalls.add_samples(site, metrics);
    for (const Metric& metric : metrics) all.samples[text.substr(0, text.find(' '))][metric.name] += metric.value;
  }
  return all;
}

std::string repeated(int passes, const std::string& body, const char* pragma = "") {
  return format("mov.u32 %r9, 0; again: {} {} add.u32 %r9, %r9, 1; setp.ne.u32 %p, %r9, {}; @%p bra again;", pragma,
                body, passes);
}

constexpr const char* not_unrolled = ".pragma \"nounroll\";";

double microseconds(const char* gpu, const Workload& work) {
  return estimate_time(gpu::choose(gpu), work).duration_ns / 1e3;
}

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

TEST(WarpPath, ALoopThatOneWarpRunsTakesAsLongAsIfAllDid) {
  const std::string loop = "mov.f32 %f0, 1.0;" + repeated(1000, "fma.rn.f32 %f0, %f0, %f0, %f0;", not_unrolled);
  const double alone = modelled("setp.ge.u32 %p, %r0, 32; @%p bra done;" + loop + "done:", {256}).work.path_cycles;
  EXPECT_THAT(alone / modelled(loop, {256}).work.path_cycles, DoubleNear(1, 0.05));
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

TEST(TimeModel, HostMemoryComesAtTheRateOfTheBus) {
  const char* const read = "ld.global.f32 %f0, [%rd4];";
  const Modelled pinned = modelled(read, {256, 4096, "rtx3090", MemoryKind::pinned});
  EXPECT_THAT(pinned.microseconds(), DoubleNear((4 << 20) / 25e3, 15));
  EXPECT_GT(pinned[metrics::bus_utilization], 70);
  EXPECT_EQ(pinned[metrics::dram_read_bytes], 0);
  EXPECT_FALSE(modelled(read, {256, 4096}).metrics.contains(metrics::bus_utilization));
}

TEST(TimeModel, AtomicsOnOneLineWaitForEachOther) {
  const auto with = [](const char* address) {
    return modelled(format("red.global.add.f32 [{}], 1.0;", address), {256, 256}).microseconds();
  };
  EXPECT_GT(with("%rd0"), 10 * with("%rd4"));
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
