#include "analysis/instructions.h"
#include "analysis/sections.h"
#include "made_up_run.h"
#include "output/figures.h"

namespace wg::analysis {
namespace {

using report::Origin;
using Output = MadeUpRun;

TEST(Figures, EstimatesHaveTwoDigitsAndMeasurementsThree) {
  EXPECT_EQ(output::time_text(14'349, Origin::estimated), "~14 µs");
  EXPECT_EQ(output::time_text(14'349, Origin::measured), "14.3 µs");
  EXPECT_EQ(output::time_text(999'800, Origin::measured), "1.00 ms");
  EXPECT_EQ(output::bytes_text(3 << 20), "3.00 MiB");
  EXPECT_EQ(output::percent_text(0.2), "<1 %");
  EXPECT_EQ(output::value_text({1'234'567, Origin::simulated}, "sectors"), "1,234,567");
  EXPECT_EQ(output::value_text({1'234'567, Origin::estimated}, "sectors"), "~1,200,000");
}

TEST(Catalogue, EveryMetricHasOneLabelOneSentenceAndASection) {
  LaunchProfile profile{};
  for (const metrics::MetricInfo& metric : metrics::catalogue()) {
    EXPECT_TRUE(profile.metrics.try_emplace(std::string(metric.name)).second) << metric.name;
    EXPECT_TRUE(!metric.label.empty() && metric.meaning.ends_with('.')) << metric.name;
    EXPECT_THAT(metric.meaning, Not(HasSubstr(". ")));
  }
  size_t shown = 0;
  for (const Section& section : sections_of(profile)) shown += section.figures.size();
  EXPECT_EQ(shown, metrics::catalogue().size());
}

TEST(Instructions, OpcodesAreReadFromPtxAndSass) {
  EXPECT_EQ(opcode_of("@!%p1 ld.volatile.shared.f32 %f1, [%r2]"), "ld.shared");
  EXPECT_EQ(opcode_of("  @P0 LDG.E.128 R4, [R2.64] ;"), "LDG");
  EXPECT_EQ(opcode_of("ret;"), "ret");
  EXPECT_EQ(opcode_of("@P0"), "");
}

TEST_F(Output, TheRooflineFollowsFromOperationsBytesAndTime) {
  run(Busy{} + Values{{"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", 4e6},
                      {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 2e6},
                      {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", 0},
                      {"dram__bytes_read.sum", 15e6},
                      {"dram__bytes_write.sum", 5e6},
                      {"gpc__cycles_elapsed.avg.per_second", 1e9},
                      {"dram__bytes.sum.peak_sustained", 100},
                      {"dram__cycles_elapsed.avg.per_second", 8e9}});
  const report::Metrics metrics = last_profile().metrics;
  EXPECT_DOUBLE_EQ(count_in(metrics, "derived__flop_per_dram_byte"), 0.5);
  EXPECT_DOUBLE_EQ(count_in(metrics, "derived__flop_per_dram_byte_ridge"), 82 * 128 * 2 / 800.0);
  EXPECT_FALSE(metrics.contains("derived__flop_fp64")) << "what is not known is absent";
  EXPECT_THAT(text({"work"}), AllOf(HasSubstr("At 25 % of the roof, which DRAM sets"), HasSubstr("100 GFLOP/s")));
  EXPECT_THAT(text({.kernel = "work", .explain = true}), HasSubstr("for each byte moved to or from DRAM"));
}

TEST_F(Output, TheRooflineHasTensorAndCacheRoofs) {
  const Values product = {{"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", 1e6},
                          {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 0},
                          {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", 0},
                          {"derived__model_tensor_fma", 1e9},
                          {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", 40},
                          {"lts__t_sectors.sum", 1e6},
                          {"gpc__cycles_elapsed.avg.per_second", 1e9},
                          {"dram__bytes.sum.peak_sustained", 100},
                          {"dram__cycles_elapsed.avg.per_second", 8e9},
                          {"dram__bytes_read.sum", 1e6},
                          {"dram__bytes_write.sum", 0}};
  run(Busy{} + product);
  const report::Metrics metrics = last_profile().metrics;
  EXPECT_DOUBLE_EQ(count_in(metrics, metrics::flop_rate), 2e13);
  EXPECT_DOUBLE_EQ(count_in(metrics, metrics::tensor_roof), 5e13);
  EXPECT_DOUBLE_EQ(count_in(metrics, metrics::l2_intensity), 62.5);
  EXPECT_THAT(text({"work"}), HasSubstr("40 % of the roof, which tensor arithmetic sets"));
  plan("_Z5tiledPf");
  run(Busy{.l1 = 80} + product);
  EXPECT_THAT(text({"tiled"}), HasSubstr("80 % of the roof, which L1 sets"));
}

TEST_F(Output, AGoodKernelHasNothingToFixOnlyIfItWasCounted) {
  run(Busy{.dram = 90});
  EXPECT_THAT(text(),
              AllOf(HasSubstr("DRAM, 90 %"), Not(HasSubstr("Nothing to fix")), HasSubstr("--set full -k work")));
  run(Busy{.dram = 90} + global_loads(1000, 4000, 4000));
  EXPECT_THAT(text(), HasSubstr("Nothing to fix."));
}

TEST_F(Output, AdviceIsRankedByTheTimeThatItCouldSave) {
  plan("rare");
  run(Busy{.l2 = 90} + global_loads(1000, 32000, 4000));
  for (int launch = 0; launch < 5; ++launch) {
    plan("frequent");
    run(Busy{.issue = 60, .l2 = 90} + global_loads(1000, 32000, 4000));
  }
  const std::string verdict = text();
  EXPECT_LT(verdict.find("frequent: each load"), verdict.find("rare: each load"));
  EXPECT_THAT(verdict, AllOf(HasSubstr("~9.1x"), HasSubstr("~1.6x"), HasSubstr("show -k frequent")));
}

TEST_F(Output, AnyNumberOfKernelsFitsOneScreen) {
  for (int kernel = 0; kernel < 300; ++kernel) {
    plan(std::string(200, 'k') + std::to_string(kernel));
    run(Busy{.dram = 90} + global_loads(1000, 4000, 4000));
  }
  std::istringstream screen(text({}, {.columns = 80}));
  size_t rows = 0;
  for (std::string row; std::getline(screen, row); ++rows) {
    EXPECT_TRUE(output::width_of(row) <= 80 || row.starts_with("More:")) << row;
  }
  EXPECT_LE(rows, 24);
  EXPECT_THAT(screen.str(), HasSubstr("290 others"));
}

TEST_F(Output, NoTextOfTheProgramsCanActOnATerminal) {
  const std::string source = folder() + "/k\xc2\x9b[2J.cu";
  platform::write_file(source, "x = \"\x1b]0;title\x07\";\n");
  record::SourceRecorder(process(), {}).record(source, {}, "");
  plan("k\x1b[31m\r\xc2\x9b");
  run(Busy{.l2 = 90} + global_loads(1000, 32000, 4000));
  process().site(1, 0, source, 1, global_loads(1000, 32000, 4000));
  for (const std::string& shown : {text(), text({"regex:k", true})}) {
    EXPECT_THAT(shown, HasSubstr("x = \"\\x1b]0;title\\x07\";"));
    EXPECT_EQ(shown.find_first_of("\x1b\r\x07\x9b"), std::string::npos);
  }
}

TEST_F(Output, InstancesOfATemplateAreToldApart) {
  for (const char* kernel : {"_Z4scanIfLi256EEvPT_", "_Z4scanIdLi256EEvPT_"}) {
    plan(kernel);
    run({});
  }
  EXPECT_THAT(text(), AllOf(HasSubstr("scan<float, 256>"), HasSubstr("scan<double, 256>")));
  EXPECT_THAT([&] { text({"sacn"}); }, ::testing::ThrowsMessage<std::invalid_argument>(HasSubstr("has scan")));
}

}  // namespace
}  // namespace wg::analysis
