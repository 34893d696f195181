// Programs that check the runtime's answers for themselves.
#include "runtime/simulated_run.h"

namespace wg::runtime_test {
namespace {

class Scenario : public testing::TestWithParam<std::string> {};

TEST_P(Scenario, Passes) {
  const SimulatedRun run(GetParam(), GetParam() == "memory properties" ? "--gpu rtx3090" : "--gpu t4");
  EXPECT_EQ(run.program_status, 0) << run.err;
  EXPECT_THAT(run.causes, testing::IsSubsetOf({run.completed_launches == 0 ? "no-launch" : ""}));
}

INSTANTIATE_TEST_SUITE_P(
    Api, Scenario,
    testing::Values("memory properties", "memory last_error", "memory allocation", "memory copies", "memory pitched",
                    "memory host_memory", "memory symbols", "memory stream_ordered", "streams kernel_waits_for_host",
                    "streams kernel_waits_for_copy", "streams kernel_waits_for_kernel", "streams time_asleep",
                    "graphs timed_inside", "streams order", "streams callbacks", "streams events", "graphs captured",
                    "graphs built", "graphs with_memory", "graphs nested", "graphs spoiled", "textures addressing",
                    "textures filtering", "textures layers", "textures formats", "textures surfaces", "driver contexts",
                    "driver modules", "driver linked", "driver by_name"),
    [](const auto& scenario) { return scenario.param.substr(scenario.param.find(' ') + 1); });

TEST(Api, SeveralDevicesHaveTheirOwnWorkAndMemory) {
  const SimulatedRun run("memory two_devices", "--gpu-count 2");
  EXPECT_EQ(run.program_status, 0) << run.err;
  using testing::Field;
  EXPECT_THAT(run.launches(),
              testing::IsSupersetOf({Field(&record::Launch::device, 0), Field(&record::Launch::device, 1)}));
  EXPECT_THAT(run.records<record::Transfer>(),
              testing::Contains(Field(&record::Transfer::direction, record::Direction::peer)));
}

TEST(Api, OccupancyBoundsACooperativeLaunch) {
  const SimulatedRun run("launches occupancy", "--gpu t4");
  EXPECT_EQ(run.program_status, 0) << run.err;
  EXPECT_EQ(run.completed_launches, 1);
}

TEST(Api, KernelsPrintWhenTheHostWaitsOrExits) {
  EXPECT_EQ(SimulatedRun("streams printing").out, "before\ndevice\nafter\ndevice\n");
}

TEST(Api, LaunchesOutsideProfilerStartAndStopRunUnrecorded) {
  const SimulatedRun run("launches bracketed", "--profile-from-start off");
  EXPECT_EQ(run.program_status, 0) << run.err;
  EXPECT_EQ(run.completed_launches, 1);
}

}  // namespace
}  // namespace wg::runtime_test
