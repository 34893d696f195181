#include "analysis/program_advice.h"

#include "made_up_run.h"

namespace wg::analysis {
namespace {

// Times are in microseconds.
class Timeline : public MadeUpRun {
 protected:
  void kernel(uint64_t start, uint64_t length, record::Timing timing = record::Timing::traced) {
    record::Launch launch = process().launch_record(++correlation_, "k", at(start), 1000 * length);
    launch.timing = timing;
    process().append(launch);
    process().append(record::LaunchMetrics{launch.key},
                     process().metrics({{std::string(metrics::duration), 1000.0 * length}}));
  }
  void upload(uint64_t start, uint64_t length) {
    process().append(record::Transfer{++correlation_, at(start), at(start + length), 1 << 20,
                                      record::Direction::host_to_device, record::Memory::pinned,
                                      record::Memory::device});
  }
  void call(std::string_view name, uint64_t start, uint64_t length) {
    process().call(name, at(start), at(start + length));
  }

  double time_in(std::string_view part) const {
    for (const report::Activity& found : build().activities(report::gpu_time_kind, 100)) {
      if (found.name == part) return found.total_ns / 1000;
    }
    return 0;
  }

 private:
  static uint64_t at(uint64_t microseconds) { return 1'800'000'000'000'000'001 + 1000 * microseconds; }

  uint64_t correlation_ = 0;
};

TEST_F(Timeline, WorkThatOverlapsCountsOnce) {
  kernel(0, 100);
  kernel(50, 100);
  upload(120, 80);
  EXPECT_EQ(time_in("span"), 200);
  EXPECT_EQ(time_in("kernels"), 150);
  EXPECT_EQ(time_in("copies"), 80);
  EXPECT_EQ(time_in("kernels_or_copies"), 200);
}

TEST_F(Timeline, EachGapHasOneReasonAndSetUpIsNone) {
  call("cudaMalloc", 0, 900);
  kernel(1000, 100);
  call("cudaDeviceSynchronize", 1010, 92);
  kernel(1110, 100);
  call("cudaFree", 1150, 260);
  kernel(2000, 100);
  kernel(2104, 2);
  call("cudaFree", 2200, 5000);
  EXPECT_EQ(time_in("span"), 1106);
  EXPECT_EQ(time_in("synchronisation"), 10);
  EXPECT_EQ(time_in("allocation"), 200);
  EXPECT_EQ(time_in("host"), 590);
  EXPECT_EQ(time_in("tiny_launches"), 6);
}

TEST_F(Timeline, GapsAroundAReplayAreNotTheProgramsFault) {
  kernel(0, 100);
  kernel(500'000, 100, record::Timing::replayed);
  kernel(900'000, 100);
  EXPECT_EQ(time_in("span"), 300);
  EXPECT_THAT(advice_for_program(build()), IsEmpty());
}

TEST_F(Timeline, AnIdleGpuIsNamedUnlessAFilterMadeTheGaps) {
  for (uint64_t step = 0; step < 11; ++step) kernel(40'000 * step, 10'000);
  const auto findings = advice_for_program(build());
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].advice.id, "idle-gpu");
  EXPECT_EQ(findings[0].saving_ns, 300e6);
  EXPECT_DOUBLE_EQ(findings[0].advice.speedup, 410.0 / 110);
  process().count(record::Tally::launches_other_name);
  EXPECT_THAT(advice_for_program(build()), IsEmpty());
}

TEST_F(Timeline, AFewPausesAreNoHabit) {
  for (uint64_t step = 0; step < 4; ++step) kernel(900'000 * step, 100);
  EXPECT_THAT(advice_for_program(build()), IsEmpty());
}

TEST_F(Timeline, AProgramOfMicrosecondsGetsNone) {
  upload(0, 300);
  kernel(300, 20);
  EXPECT_THAT(advice_for_program(build()), IsEmpty());
}

}  // namespace
}  // namespace wg::analysis
