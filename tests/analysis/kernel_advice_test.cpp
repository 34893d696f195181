// Rules on counters as a GPU gives them. tests/cli holds them to real kernels in the simulator.
#include "made_up_run.h"

namespace wg::analysis {
namespace {

using KernelRules = MadeUpRun;

Values stalled_on(const std::string& reason, double cycles) {
  return {{"smsp__average_warps_issue_stalled_" + reason + "_per_issue_active.ratio", cycles}};
}

TEST_F(KernelRules, WasteIsNamedOnlyWhereItIsTheLimit) {
  const Values scattered = global_loads(1000, 32000, 4000);
  const auto advice = advice_for_launch(Busy{.issue = 20, .l2 = 80} + scattered);
  ASSERT_THAT(ids_of(advice), ElementsAre("uncoalesced-global"));
  EXPECT_DOUBLE_EQ(advice[0].speedup, 100.0 / 21) << "until instruction issue is saturated, with 1 µs to launch";
  EXPECT_THAT(advice_for_launch(Busy{.issue = 90, .l2 = 80} + scattered), IsEmpty());
  EXPECT_THAT(advice_for_launch(Busy{.issue = 4, .l1 = 4, .l2 = 8, .dram = 4} + scattered), IsEmpty());
  EXPECT_THAT(advice_for_launch(scattered), IsEmpty()) << "with no loads, nothing is known of the limit";
}

TEST_F(KernelRules, WasteThatTheCachesAbsorbDoesNotBurdenDram) {
  const Values scattered = Busy{.dram = 90} + global_loads(1000, 16000, 8000);
  EXPECT_THAT(advice_for_launch(scattered + Values{{"dram__bytes_read.sum", 8000 * 32}}), IsEmpty());
  EXPECT_THAT(ids_of(advice_for_launch(scattered + Values{{"dram__bytes_read.sum", 16000 * 32}})),
              ElementsAre("uncoalesced-global"));
}

TEST_F(KernelRules, TheWorstLineIsNamedAndAHarmlessOneIsNot) {
  run(Busy{.l2 = 90} + global_loads(2000, 36000, 8000));
  process().site(1, 0, "k.cu", 5, global_loads(1000, 4000, 4000));
  process().site(1, 1, "k.cu", 6, global_loads(1000, 32000, 4000));
  const auto advice = last_profile().advice;
  ASSERT_EQ(advice.size(), 1);
  EXPECT_EQ(advice[0].place.line, 6);
  EXPECT_EQ(advice[0].message, "each load touches 32 sectors where 4 would do");
}

Values shared_loads(double wavefronts, double conflicts) {
  return {{std::string(metrics::shared_load_wavefronts), wavefronts},
          {std::string(metrics::shared_load_conflicts), conflicts}};
}

TEST_F(KernelRules, LinesWithOneCureAreOneFindingWithTheGainOfAll) {
  run(Busy{.issue = 4, .l1 = 96, .l2 = 4, .dram = 4} + shared_loads(64000, 62000));
  process().site(1, 0, "k.cu", 5, shared_loads(32000, 31000));
  process().site(1, 1, "k.cu", 6, shared_loads(32000, 31000));
  const auto advice = last_profile().advice;
  ASSERT_EQ(advice.size(), 1);
  EXPECT_DOUBLE_EQ(advice[0].speedup, 20);
  ASSERT_EQ(advice[0].other_places.size(), 1);
  EXPECT_THAT(advice[0].message, HasSubstr("k.cu:6"));
  EXPECT_THAT(advice[0].fix, HasSubstr("keeps accesses aligned"));
}

TEST_F(KernelRules, ShapeNeedsNoCountersAndALibrarysKernelIsLeftAlone) {
  const auto advice_on = [&](std::string_view kernel, uint32_t blocks, uint32_t registers) {
    record::Launch& launch = plan(kernel);
    launch.grid = {blocks, 1, 1};
    launch.registers_per_thread = registers;
    return ids_of(advice_for_launch({}));
  };
  EXPECT_THAT(advice_on("_Z4workPf", 2, 32), ElementsAre("too-few-blocks"));
  EXPECT_THAT(advice_on("_Z4workPf", 10'000, 255), ElementsAre("low-occupancy"));
  EXPECT_THAT(advice_on("_Z4workPf", 10'000, 128), IsEmpty());
  EXPECT_THAT(advice_on("_Z11ampere_gemmPf", 2, 32), ElementsAre("too-few-blocks"));
  for (const char* kernel : {"ampere_sgemm_128x64_nn", "ncclDevKernel_AllReduce_Sum_f32_RING_LL", "_ZN3cub6ReduceEPf"})
    EXPECT_THAT(advice_on(kernel, 2, 32), IsEmpty()) << kernel;
}

TEST_F(KernelRules, AFrameworksOwnKernelGetsOnlyWhatItsCallerCanChange) {
  const auto fixes_for = [](const Caller& caller) {
    std::vector<Advice> advice = {{.fix = "C++", .in_python = {{Framework::triton, "Triton"}}},
                                  {.fix = "C++ too", .for_caller = {{Framework::pytorch, "PyTorch"}}}};
    address_to(caller, advice);
    return base::transformed(advice, &Advice::fix);
  };
  EXPECT_THAT(fixes_for({}), ElementsAre("C++", "C++ too"));
  EXPECT_THAT(fixes_for({.framework = Framework::triton}), ElementsAre("Triton", "C++ too"));
  EXPECT_THAT(fixes_for({.framework = Framework::torch_compile, .is_built_in = true}), ElementsAre("PyTorch"));
}

TEST_F(KernelRules, IdealSectorsFollowFromTheBytesUsed) {
  const Values counted = {{"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 1000},
                          {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 32000},
                          {"smsp__sass_data_bytes_mem_global_op_ld.sum", 128000}};
  EXPECT_EQ(advice_for_launch(Busy{.l2 = 90} + counted).at(0).message, "each load touches 32 sectors where 4 would do");
}

TEST_F(KernelRules, TheMainStallIsNamedWhenNoUnitIsBusy) {
  const Values stalls = stalled_on("barrier", 15) + stalled_on("wait", 2) + stalled_on("not_selected", 2);
  run(Busy{} + stalls);
  process().site(1, 0, "k.cu", 5, {{"smsp__pcsamp_warps_issue_stalled_barrier", 10}});
  process().site(1, 1, "k.cu", 9, {{"smsp__pcsamp_warps_issue_stalled_barrier", 90}});
  const auto advice = last_profile().advice;
  ASSERT_THAT(ids_of(advice), ElementsAre("main-stall"));
  EXPECT_EQ(advice[0].message, "warps spend 75 % of their time waiting for a barrier");
  EXPECT_EQ(advice[0].place.line, 9);
  EXPECT_THAT(advice_for_launch(Busy{.dram = 90} + stalls), IsEmpty());
  EXPECT_THAT(advice_for_launch(Busy{} + stalled_on("barrier", 2) + stalled_on("not_selected", 15)), IsEmpty());
}

TEST_F(KernelRules, LowOccupancyGivesTheNearestStepAndOnlyMattersWhileUnitsWait) {
  plan().registers_per_thread = 136;
  const auto advice = advice_for_launch(Busy{} + stalled_on("long_scoreboard", 20));
  ASSERT_THAT(ids_of(advice), ElementsAre("low-occupancy"));
  EXPECT_THAT(advice[0].fix, HasSubstr("128 registers for a thread instead of 136 gives 33 %"));
  plan().registers_per_thread = 136;
  EXPECT_THAT(advice_for_launch(Busy{.issue = 85}), IsEmpty());
}

TEST_F(KernelRules, AShortLaunchIsNotBlamedForItsShape) {
  record::Launch& launch = plan();
  launch.grid = {2, 1, 1};
  launch.end = launch.start + 3000;
  EXPECT_THAT(advice_for_launch(Busy{}), IsEmpty());
  EXPECT_EQ(last_profile().verdict.value_or(Verdict{}).limit, "too little work");
}

TEST_F(KernelRules, DoublesThatAreMeantAreLeftAlone) {
  const Values doubles = Busy{.fp64 = 95} + Values{{"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", 1e6}};
  EXPECT_THAT(advice_for_launch(doubles), IsEmpty());
  EXPECT_THAT(ids_of(advice_for_launch(doubles + Values{{"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 1e6}})),
              ElementsAre("double-precision"));
}

TEST_F(KernelRules, AtomicsOnOneAddressShowAsAnIdleGpu) {
  const auto atomics = [](double sectors) {
    return Busy{} + Values{{"l1tex__t_requests_pipe_lsu_mem_global_op_red.sum", 80'000},
                           {"l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum", sectors}};
  };
  EXPECT_THAT(ids_of(advice_for_launch(atomics(80'000))), ElementsAre("contended-atomics"));
  EXPECT_THAT(advice_for_launch(atomics(320'000)), IsEmpty());
}

TEST_F(KernelRules, AVerdictNeedsEnoughUnitsOrOneThatIsSaturated) {
  const auto limit_for = [&](const Values& values) {
    run(values);
    return std::string(last_profile().verdict.value_or(Verdict{"none"}).limit);
  };
  EXPECT_EQ(limit_for({{"dram__throughput.avg.pct_of_peak_sustained_elapsed", 20}}), "none");
  EXPECT_EQ(limit_for({{"dram__throughput.avg.pct_of_peak_sustained_elapsed", 80}}), "DRAM");
  EXPECT_EQ(limit_for(Busy{}), "latency");
  EXPECT_EQ(limit_for({{std::string(metrics::compute_throughput), 20}, {std::string(metrics::memory_throughput), 25}}),
            "latency");
  EXPECT_EQ(limit_for(Busy{} + Values{{std::string(metrics::memory_throughput), 76},
                                      {"lts__throughput.avg.pct_of_peak_sustained_elapsed", 76}}),
            "L2 traffic");
}

}  // namespace
}  // namespace wg::analysis
