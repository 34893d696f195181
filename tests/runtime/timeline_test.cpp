// The records on the virtual clock.
#include <algorithm>

#include "runtime/simulated_run.h"

namespace wg::runtime_test {
namespace {

TEST(Timeline, WorkFollowsItsCallAndItsStreamInsideItsRange) {
  const SimulatedRun run("streams timeline");
  const auto transfers = run.records<record::Transfer>();
  const auto calls = run.records<record::ApiCall>();
  ASSERT_EQ(transfers.size(), 3) << run.err;
  const record::Transfer& upload = transfers[1];
  const record::Transfer& download = transfers[2];
  const record::Launch launch = run.launches().at(1);
  const auto call_of = [&](uint64_t correlation) { return calls.at(correlation - 1); };

  EXPECT_EQ(transfers[0].direction, record::Direction::set);
  EXPECT_EQ(upload.direction, record::Direction::host_to_device);
  EXPECT_EQ(upload.source, record::Memory::pinned);
  EXPECT_EQ(download.direction, record::Direction::device_to_host);
  EXPECT_EQ(download.bytes, 1 << 20);
  EXPECT_TRUE(std::ranges::is_sorted(
      std::array{run.records<record::RangeStart>().at(0).time, call_of(upload.correlation).start, upload.start,
                 upload.end, launch.start, launch.end, download.start, download.end, call_of(download.correlation).end,
                 run.records<record::RangeEnd>().at(0).time}));
  EXPECT_LT(call_of(upload.correlation).end, upload.end);
  EXPECT_THAT(run.records<record::Allocation>(),
              ElementsAre(testing::Field(&record::Allocation::memory, record::Memory::pinned),
                          testing::Field(&record::Allocation::bytes, 1 << 20),
                          testing::Field(&record::Allocation::bytes, -(1 << 20))));
}

TEST(Timeline, SmallGridsOverlapAndFullOnesTakeTurns) {
  const auto launches = SimulatedRun("streams overlap", "--gpu t4").launches();
  ASSERT_EQ(launches.size(), 4);
  EXPECT_LT(launches[1].start, launches[0].end);
  EXPECT_EQ(launches[2].start, launches[1].end);
  EXPECT_EQ(launches[3].start, launches[2].end);
}

TEST(Timeline, ARangeSelectsLaunches) {
  const auto launches = SimulatedRun("streams timeline", "--nvtx-include step").launches();
  ASSERT_EQ(launches.size(), 1);
  EXPECT_EQ(launches[0].grid[0], 2);
}

TEST(Timeline, TheKernelsOfAGraphShareTheirCall) {
  const auto launches = SimulatedRun("graphs captured").launches();
  ASSERT_EQ(launches.size(), 4);
  EXPECT_EQ(launches[0].key.correlation, launches[1].key.correlation);
  EXPECT_LT(launches[0].key, launches[1].key);
  EXPECT_NE(launches[0].graph, 0);
}

}  // namespace
}  // namespace wg::runtime_test
