// A launch that repeats an earlier one is not executed, and nobody can tell.
#include "repeats/repeats_shell.h"

namespace wg::cli_test {
namespace {

class RandomWork : public RepeatsShell, public testing::WithParamInterface<int> {};

TEST_P(RandomWork, HasTheSameBytesAndCountsWithoutReuse) {
  uint64_t reused = 0;
  for (int seed = 10 * GetParam(); seed < 10 * GetParam() + 10; ++seed) {
    SCOPED_TRACE(seed);
    const auto outcome_with = [&](std::string_view options) {
      EXPECT_EQ(profile(options, format("random_work {}", seed)), 0) << err;
      std::string bytes = out;
      run("warpglass show --format json | sed -E 's/\"(pid|start)\":[0-9]+//g' | grep '\"signature\"'");
      return std::pair(bytes, out);
    };
    const auto plain = outcome_with("--no-reuse");
    ASSERT_EQ(tally("launches_reused"), 0);
    ASSERT_THAT(plain.second, HasSubstr(load_sectors));
    const auto reusing = outcome_with("");
    EXPECT_TRUE(reusing.first == plain.first) << "the bytes differ";
    EXPECT_TRUE(reusing.second == plain.second) << "the counts differ";
    reused += tally("launches_reused");
  }
  EXPECT_GT(reused, 300);
}

INSTANTIATE_TEST_SUITE_P(Reuse, RandomWork, testing::Range(0, 3));

using Reuse = RepeatsShell;

TEST_F(Reuse, LoopsAreExecutedOnlyUntilTheySettle) {
  for (const auto& [command, fewest] :
       {std::pair("same", 48), {"cycle", 180}, {"two_devices", 96}, {"settles_late", 160}}) {
    EXPECT_EQ(profile("--gpu-count 2", format("loops {}", command)), 0) << err;
    EXPECT_GE(tally("launches_reused"), fewest) << command;
    EXPECT_THAT(causes(), IsEmpty());
  }
}

TEST_F(Reuse, BriefLaunchesGiveWhatCountedOnesDo) {
  for (const char* scenario : {"ordered", "reallocated", "rounding", "small_stack"}) {
    SCOPED_TRACE(scenario);
    EXPECT_EQ(profile("--no-reuse", format("brief {}", scenario)), 0) << err;
    const Json counted = launches();
    EXPECT_EQ(profile("", format("brief {}", scenario)), 0) << err;
    EXPECT_TRUE(launches() == counted) << "the counts differ";
  }
}

TEST_F(Reuse, TheHostsWritesToManagedMemoryAreSeen) {
  EXPECT_EQ(profile("", "loops managed"), 0) << err;
  EXPECT_EQ(profile("", "loops flag_taken_at_once"), 0) << err;
  EXPECT_EQ(profile("", "loops handshake"), 0) << err;
}

TEST_F(Reuse, CopiesRunBesideAKernel) {
  profile("", "loops stopped_by_copy");
  EXPECT_EQ(report()["exit_status"], 0) << err;
}

TEST_F(Reuse, ALaunchThatChangesItsInputIsExecutedEachTime) {
  profile("", "loops in_place");
  EXPECT_EQ(out, "50");
  EXPECT_EQ(tally("launches_reused"), 0);
}

TEST_F(Reuse, ClocksTheHeapAndStrayAccessesAreNeverReused) {
  EXPECT_EQ(profile("", "loops unrepeatable"), 0) << err;
  EXPECT_EQ(tally("launches_reused"), 0);
}

TEST_F(Reuse, ALaunchAfterFilteredOnesGetsItsCounts) {
  profile("", "loops same");
  const Json expected = launches().back()["metrics"];
  profile("-s 40 -c 2", "loops same");
  ASSERT_EQ(launches().size(), 2);
  for (const Json& launch : launches()) EXPECT_EQ(launch["metrics"], expected);
  EXPECT_GE(tally("launches_reused"), 47);
}

TEST_F(Reuse, ATraceHasTheTimesOfAProfile) {
  const auto times_in = [&](std::string_view command) {
    profile(command, "loops in_place");
    Json times;
    for (const Json& launch : launches()) times.push_back(launch["metrics"]["gpu__time_duration.sum"]);
    return times;
  };
  const Json traced = times_in("trace");
  EXPECT_EQ(traced.size(), 50);
  EXPECT_EQ(traced, times_in("profile"));
}

TEST_F(Reuse, ItsMemoryStaysUnderTheCap) { EXPECT_EQ(profile("", "loops many_results"), 0) << err; }

TEST_F(Reuse, FillingWithZerosCommitsNoMemory) {
  EXPECT_EQ(profile("--gpu h100", "loops huge_zeros"), 0) << err;
  EXPECT_EQ(profile("--gpu h100 --no-reuse", "loops huge_zeros"), 0) << err;
}

}  // namespace
}  // namespace wg::cli_test
