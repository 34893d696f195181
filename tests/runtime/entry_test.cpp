// Wherever the runtime is, and however the process ends.
#include <set>

#include "runtime/simulated_run.h"

namespace wg::runtime_test {
namespace {

TEST(Entry, LibrariesWithTheirOwnRuntimeAreEnteredBeforeTheirConstructors) {
  const SimulatedRun run("plugin_host");
  EXPECT_EQ(run.out, "0 42 0 42 0 42") << run.err;
  EXPECT_EQ(run.completed_launches, 3);
  EXPECT_THAT(run.causes, IsEmpty());
}

TEST(Entry, AChildOfForkUsesCudaUnlessItsParentAlreadyHad) {
  const SimulatedRun run("processes forks");
  EXPECT_EQ(run.program_status, 0) << run.err;
  EXPECT_EQ(run.completed_launches, 6);
  EXPECT_EQ(run.records<record::Device>().size(), 2);
}

TEST(Entry, EachThreadHasItsOwnDefaultStream) {
  const SimulatedRun run("processes threads");
  EXPECT_EQ(run.program_status, 0) << run.err;
  std::multiset<uint32_t> streams;
  for (const record::Launch& launch : run.launches()) streams.insert(launch.stream);
  ASSERT_EQ(streams.size(), 12);
  for (const uint32_t stream : streams) EXPECT_EQ(streams.count(stream), 3);
}

TEST(Entry, FinishedLaunchesSurviveAKill) {
  const SimulatedRun run("processes killed");
  EXPECT_EQ(run.completed_launches, 3);
  EXPECT_THAT(run.causes, ElementsAre("program-died"));
}

TEST(Entry, LaunchesThatNobodyWaitsForFinishAtExit) {
  const SimulatedRun run("processes never_waits");
  EXPECT_EQ(run.completed_launches, 2000);
  EXPECT_EQ(run.records<record::LaunchMetrics>().size(), 1);
  EXPECT_EQ(run.launches().back().same_metrics_as, run.launches().front().key);
  EXPECT_THAT(run.causes, IsEmpty());
}

TEST(Entry, ExitHandlersMayUseCuda) {
  const SimulatedRun run("processes at_exit");
  EXPECT_EQ(run.program_status, 0) << run.err;
  EXPECT_EQ(run.completed_launches, 6);
}

}  // namespace
}  // namespace wg::runtime_test
