#include <map>

#include "analysis/program_advice.h"
#include "shell.h"

namespace wg::cli_test {
namespace {

// A fix also changes other instructions by chance, as the compiler sees fit.
constexpr double bound_margin = 1.03;

class Examples : public Shell {
 protected:
  void profile(std::string_view arguments) {
    ASSERT_EQ(run(format("warpglass {}", arguments)), 0) << err;
    const Json all = report();
    for (const Json& launch : all["launches"]) launches_[launch["kernel"]] = launch;
  }

  double time_of(const std::string& kernel) {
    return launches_.at(kernel)["metrics"]["gpu__time_duration.sum"]["value"];
  }
  std::vector<std::string> rules_for(const std::string& kernel) { return ids_of(launches_.at(kernel)["advice"]); }

  // `fixed` is `bad` with the advice followed as `wording` has it. `before_ns` is of the launches that it also
  // replaces.
  void expect_remedy(const std::string& rule, const std::string& bad, const std::string& fixed,
                     const std::string& wording = "", double before_ns = 0) {
    SCOPED_TRACE(bad);
    ASSERT_THAT(rules_for(bad), Contains(rule));
    for (const Json& advice : launches_.at(bad)["advice"]) {
      EXPECT_TRUE(advice.contains("line"));
      if (advice["id"] != rule) continue;
      EXPECT_THAT(advice["fix"].get<std::string>(), HasSubstr(wording));
      const double gain = (before_ns + time_of(bad)) / time_of(fixed);
      EXPECT_GT(gain, 1.02);
      EXPECT_LE(gain, bound_margin * advice["speedup_at_most"]["value"].get<double>());
    }
  }

 private:
  std::map<std::string, Json> launches_;
};

TEST_F(Examples, FollowingEachKernelRuleGainsWithinItsBound) {
  profile("--gpu t4 --checks off kernel_advice");
  for (const std::string rule :
       {"uncoalesced-global", "misaligned-global", "bank-conflicts", "local-memory", "contended-atomics",
        "repeated-store", "unfused-kernels", "divergence", "double-precision", "block-size", "low-occupancy",
        "too-few-blocks", "ragged-wave", "narrow-loads", "host-memory", "contended-stores"}) {
    std::string name = rule;
    std::ranges::replace(name, '-', '_');
    expect_remedy(rule, name + "_bad", name + "_fixed",
                  rule == "bank-conflicts" ? "Pad tile with 4 bytes after every 128:" : "",
                  rule == "unfused-kernels" ? time_of("unfused_kernels_before") : 0);
    EXPECT_THAT(rules_for(name + "_fixed"), Not(Contains(rule)));
  }
  expect_remedy("bank-conflicts", "wide_conflicts_bad", "wide_conflicts_fixed",
                "16 bytes, and keep piece i at i ^ (i / 8 % 8)");
  expect_remedy("main-stall", "main_stall_bad", "main_stall_fixed",
                "load several elements in a thread before using any");
  EXPECT_THAT(rules_for("contended_atomics_of_one_warp"), Contains("contended-atomics"));
}

TEST_F(Examples, AdviceLeadsAMatrixProductUpTheLadder) {
  profile("--gpu rtx3090 matrix_product");
  expect_remedy("no-reuse", "untiled", "tiled", "shared memory");
  expect_remedy("few-results", "tiled", "columns", "a column of 8");
  expect_remedy("few-results", "columns", "squares", "8 by 8");
  expect_remedy("narrow-loads", "squares", "wide", "transposed");
  expect_remedy("exposed-loads", "wide", "overlapped", "next tile into registers");
  expect_remedy("idle-tensor-cores", "overlapped", "on_tensor_cores", "wmma");
  for (const char* kernel : {"untiled", "tiled", "columns", "squares", "wide"})
    EXPECT_THAT(rules_for(kernel), Not(Contains("idle-tensor-cores")));
}

TEST_F(Examples, FollowingEachProgramRuleGainsWithinItsBound) {
  for (const std::string rule : {"copy-time", "pageable-copies", "tiny-copies", "no-overlap", "tiny-launches",
                                 "needless-synchronisation", "allocation-in-loop", "idle-gpu"}) {
    SCOPED_TRACE(rule);
    // The most that this advice could save, if it is given, and the time from the first work on the GPU to the last.
    const auto trace = [&](const char* variant) {
      run(format("warpglass trace --gpu t4 -o {1}-{0}.wgr program_advice {1} {0}", variant, rule));
      const report::Report traced(path(format("{}-{}.wgr", rule, variant)));
      double saving_ns = 0, span_ns = 0;
      for (const analysis::Finding& finding : analysis::advice_for_program(traced)) {
        if (finding.advice.id == rule) saving_ns = finding.saving_ns;
      }
      for (const report::Activity& part : traced.activities(report::gpu_time_kind, 100)) {
        if (part.name == "span") span_ns += part.total_ns;
        // A busy machine adds pauses of its own.
        if (part.name == "host" && rule != "idle-gpu") span_ns -= part.total_ns;
      }
      return std::pair(saving_ns, span_ns);
    };
    const auto [saving_ns, before_ns] = trace("bad");
    const auto [saving_after_ns, after_ns] = trace("fixed");
    EXPECT_GT(before_ns, 1.02 * after_ns);
    EXPECT_LE(before_ns - after_ns, bound_margin * saving_ns);
    EXPECT_EQ(saving_after_ns, 0);
  }
}

using RealReports = Shell;

TEST_F(RealReports, GetTheAdviceThatTheirKernelsDeserve) {
  const std::string folder = WARPGLASS_SOURCE_DIR "/../shared/reports/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "../shared is absent";
  const Json products = report(folder + "rtx3090-full.ncu-rep")["launches"];
  EXPECT_THAT(ids_of(products[0]["advice"]), ElementsAre("uncoalesced-global"));
  EXPECT_THAT(ids_of(products[1]["advice"]), ElementsAre("no-reuse"));
  const Json reduction = report(folder + "rtx4060-full.ncu-rep");
  EXPECT_EQ(reduction["launches"][0]["limited_by"], "DRAM");
  EXPECT_THAT(ids_of(reduction["advice"]), IsEmpty());
  EXPECT_THAT(ids_of(report(folder + "h100-basic.ncu-rep")["advice"]), IsEmpty());
  EXPECT_THAT(ids_of(report(folder + "t4-nsys.sqlite")["advice"]), IsEmpty()) << "its GPU is busy throughout";
  EXPECT_THAT(ids_of(report(folder + "a100-pytorch.json.gz")["advice"]), ElementsAre("idle-gpu"));
}

}  // namespace
}  // namespace wg::cli_test
