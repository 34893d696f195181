// How a library's call appears in reports.
#include "libraries/library_run.h"

namespace wg::cli_test {
namespace {

TEST_F(Libraries, TimeFollowsThePeakRateOfThePipeOrOfDram) {
  const Json launches = profile("with_kernels rates", "--gpu a100").at("launches");
  // From the A100's data sheet: 19.5, 156, 312 and 19.5 TFLOP/s, and 1,555 GB/s. Nearly all can be had.
  const double peak_ns[] = {0x1p31 / 19.5e3, 0x1p31 / 156e3, 0x1p31 / 312e3, 0x1p31 / 19.5e3, 0x1p25 / 1555};
  constexpr double launch_ns = 2300;
  ASSERT_EQ(launches.size(), std::size(peak_ns));
  for (size_t index = 0; index < launches.size(); ++index) {
    const Json& time = launches[index].at("metrics").at("gpu__time_duration.sum");
    EXPECT_NEAR((time.at("value").get<double>() - launch_ns) / peak_ns[index], 1.07, 0.07) << index;
    EXPECT_EQ(time.at("origin"), "estimated");
  }
  EXPECT_THAT(err, HasSubstr("These are all library calls"));
}

TEST_F(Libraries, TheProgramsOwnKernelKeepsItsVerdict) {
  profile("with_kernels beside_a_kernel");
  EXPECT_THAT(err, ::testing::ContainsRegex("cublasSgemm +3 .* \\(library call\\)\n +add_one +1 "));
  EXPECT_THAT(err, AllOf(HasSubstr("Nothing to fix."), HasSubstr("show -k add_one"), Not(HasSubstr("counters"))));
}

TEST_F(Libraries, NoFormatInventsAShapeOrCounters) {
  const Json launch = profile("with_kernels beside_a_kernel", "-o run.wgr").at("launches").at(0);
  EXPECT_EQ(launch.at("library_call"), true);
  EXPECT_FALSE(launch.contains("grid"));
  EXPECT_EQ(launch.at("metrics").size(), 1);

  const auto output_of = [&](std::string_view arguments) {
    EXPECT_EQ(run(format("warpglass {} 2>&1", arguments)), 0) << out;
    return out;
  };
  EXPECT_THAT(output_of("show run.wgr -k cublasSgemm"),
              AllOf(HasSubstr("library call: 3 launches"), Not(HasSubstr("0x0")), Not(HasSubstr("--set full"))));
  EXPECT_THAT(output_of("show run.wgr -k cublasSgemm --format csv"), HasSubstr(",,,,,,,\"gpu__time_duration.sum\""));
  for (const char* arguments :
       {"show run.wgr -k cublasSgemm --format perfetto", "diff run.wgr run.wgr --format json"}) {
    EXPECT_THAT(output_of(arguments), HasSubstr("\"library_call\""));
  }
  EXPECT_THAT(output_of("ncu -i run.wgr"),
              AllOf(HasSubstr("cublasSgemm (library call),"), Not(HasSubstr("(0, 0, 0)"))));
  EXPECT_THAT(output_of("ncu -i run.wgr -k cublasSgemm"), AllOf(HasSubstr("Duration"), Not(HasSubstr("Cycles"))));
  EXPECT_THAT(output_of("nvprof -i run.wgr --print-gpu-trace"),
              AllOf(HasSubstr("cublasSgemm"), Not(HasSubstr("(0 0 0)"))));
}

TEST_F(Libraries, CheckHoldsALibraryCallToItsTimeAlone) {
  profile("with_kernels beside_a_kernel", "-o old.wgr");
  profile("with_kernels beside_a_kernel", "-o run.wgr");
  EXPECT_EQ(run("warpglass check run.wgr --baseline old.wgr --forbid bank-conflicts --max launch__block_size=256"), 0)
      << out;
  EXPECT_EQ(run("warpglass check run.wgr --max time=100us"), 1);
  EXPECT_THAT(out, HasSubstr("FAIL cublasSgemm: gpu__time_duration.sum"));
  EXPECT_EQ(run("warpglass check run.wgr -k cublasSgemm --forbid bank-conflicts"), 1);
  EXPECT_THAT(out, HasSubstr("it is a library call"));
}

}  // namespace
}  // namespace wg::cli_test
