#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>

#include "report/launch_order.h"
#include "support/recording.h"

namespace wg::report {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

class FromRecords : public ::testing::Test, public wg::testing::Recording {
 protected:
  static std::vector<Launch> launches_in(const Report& report) {
    std::vector<Launch> launches;
    report.for_each_launch([&](const Launch& launch) { launches.push_back(launch); });
    return launches;
  }

  static std::string order_in(const Report& report) {
    std::string names;
    report.for_each_launch([&](const Launch& launch) { names += launch.kernel->name; });
    return names;
  }

  static std::map<std::string, double> times_in(const Report& report, std::string_view kind) {
    std::map<std::string, double> times;
    for (const Activity& activity : report.activities(kind, 100)) times[activity.name] = activity.total_ns;
    return times;
  }
};

TEST_F(FromRecords, LaunchesKeepTheOrderInWhichTheyWereMade) {
  process().launch(3, "c", 100, 10);
  process().launch(1, "a", 300, 10);
  process().launch(2, "b", 200, 10);
  EXPECT_EQ(order_in(build()), "abc");
}

TEST_F(FromRecords, ALaunchThatArrivesFarTooLateTakesItsPlace) {
  process().launch(1, "begun", 100, 10);
  for (uint64_t call = 3; call < 2 * LaunchOrder::window; ++call) process().launch(call, "c", 100, 10);
  process().launch(2, "b", 100, 10);
  process().launch(1, "a", 100, 10);
  EXPECT_EQ(order_in(build()), "ab" + std::string(2 * LaunchOrder::window - 3, 'c'));
}

TEST_F(FromRecords, ARepeatSharesTheMetricsOfItsOriginal) {
  process().launch(4, "other", 0, 10, {{"m", 1}});
  process().launch(5, "k", 100, 10, {{"m", 7}});
  process().site(5, 0, "k.cu", 3, {{"m", 7}});
  record::Launch repeat = process().launch_record(9, "k", 200, 20);
  repeat.same_metrics_as = {5};
  repeat.grid = {1, 2, 3};
  process().append(repeat);
  const Report report = build();
  EXPECT_EQ(report.metrics_of(3).at("m").number, 7);
  EXPECT_EQ(report.sites_of(3).at(0).place.line, 3);
  const LaunchGroup group = report.groups_of(*report.launch(3).kernel).front();
  EXPECT_EQ(group.counted_launch, 3);
  EXPECT_EQ(group.detailed_launch, 3);
}

TEST_F(FromRecords, ARepeatFindsItsOriginalWhereverThatEndsUp) {
  const auto repeat = [&](uint64_t call, uint64_t original) {
    record::Launch launch = process().launch_record(call, "k", 100, 10);
    launch.same_metrics_as = {original};
    process().append(launch);
  };
  process().launch(3, "k", 100, 10, {{"m", 3}});
  repeat(5, 3);
  process().launch(2, "k", 100, 10, {{"m", 2}});  // Takes the id that the other would have had.
  repeat(6, 2);
  repeat(7, 1);  // Which was lost.
  process().launch(8, "k", 100, 10, {{"m", 8}});
  const uint64_t last = 2 * LaunchOrder::window;
  for (uint64_t call = 9; call < last; ++call) repeat(call, 3);
  repeat(last, 8);
  const Report report = build();
  const auto value_of = [&](Id launch) { return report.metric_of(launch, "m").value_or(Value{-1}).number; };
  const std::vector<Id> ids{3, 4, 5, 7, std::ssize(launches_in(report))};
  EXPECT_THAT(base::transformed(ids, value_of), ElementsAre(3, 2, -1, 3, 8));
}

TEST_F(FromRecords, EveryRowKeepsItsOwnValuesAmongManyThatAreAlike) {
  for (uint64_t call = 1; call <= 100; ++call) {
    record::Launch launch = process().launch_record(call, call % 5 == 0 ? "a" : "b", 100, call % 3);
    if (call % 7 == 0) launch.timing = record::Timing::none;
    process().append(launch);
  }
  const Report report = build();
  ASSERT_EQ(launches_in(report).size(), 100);
  for (const Launch& launch : launches_in(report)) {
    EXPECT_EQ(launch.kernel->name, launch.id % 5 == 0 ? "a" : "b");
    EXPECT_EQ(launch.duration, launch.id % 7 == 0 ? Maybe() : launch.id % 3);
  }
}

TEST_F(FromRecords, ProcessesAreMergedByTime) {
  wg::testing::RecordedProcess other(folder());
  process().launch(1, "a", 100, 10);
  process().launch(2, "c", 400, 10);
  process().launch(3, "d", 150, 10);  // Overtook c on another stream.
  other.launch(1, "b", 200, 10);
  other.launch(2, "e", 500, 10);
  EXPECT_EQ(order_in(build()), "abcde");
}

TEST_F(FromRecords, ALaterRecordOfALaunchReplacesTheEarlier) {
  record::Launch begun = process().launch_record(1, "_Z5scalePf", 100, 0);
  begun.timing = record::Timing::none;
  process().append(begun);
  process().launch(1, "_Z5scalePf", 100, 40);
  begun.key = {2};
  process().append(begun);
  const Report report = build();
  const auto launches = launches_in(report);
  ASSERT_EQ(launches.size(), 2);
  EXPECT_EQ(launches[0].kernel->signature, "scale(float*)");
  EXPECT_EQ(launches[0].duration, 40);
  EXPECT_EQ(launches[1].duration, std::nullopt);
  EXPECT_EQ(report.kernel_totals().front().completed, 1);
}

TEST_F(FromRecords, OnlyAReplayedLaunchTakesItsDurationFromTheCounter) {
  record::Launch replayed = process().launch_record(1, "k", 100, 90'000);
  replayed.timing = record::Timing::replayed;
  process().append(record::LaunchMetrics{{1}}, process().metrics({{std::string(metrics::duration), 700}}));
  process().append(replayed);
  replayed.key = {2};
  process().append(replayed);
  process().launch(3, "k", 100'000, 650, {{std::string(metrics::duration), 710}});
  const Report report = build();
  const auto launches = launches_in(report);
  EXPECT_EQ(launches[0].duration, 700);
  EXPECT_EQ(launches[1].duration, std::nullopt);
  EXPECT_EQ(launches[2].duration, 650);
  EXPECT_EQ(report.kernel_totals().front().total_ns, 1350);
}

TEST_F(FromRecords, MetricsFromSeveralRecordsAreJoinedAndUnknownOnesAreAbsent) {
  process().launch(1, "k", 100, 10, {{"a", 1}, {"nan", NAN}});
  process().append(record::LaunchMetrics{{1}}, process().metrics({{"b", 2}}));
  process().append(record::LaunchMetrics{{99}}, process().metrics({{"orphan", 3}}));
  process().site(1, 0, "k.cu", 7, {{"samples", 3}});
  process().site(1, 0, "k.cu", 7, {{"samples", 4}});
  const Report report = build();
  EXPECT_THAT(report.metrics_of(1), ElementsAre(::testing::Key("a"), ::testing::Key("b")));
  ASSERT_EQ(report.sites_of(1).size(), 1);
  EXPECT_EQ(report.sites_of(1)[0].metrics.at("samples").number, 7);
}

TEST_F(FromRecords, TheResolverIsAskedOnceForEachInstruction) {
  for (const uint64_t correlation : {1, 2}) {
    process().launch(correlation, "k", 100, 10);
    process().append(record::SiteMetrics{{correlation}, 5, 0x40, process().text("k")}, process().metrics({{"a", 1}}));
  }
  process().append(record::Cubin{5}, platform::bytes_of("machine code"));
  std::vector<std::string> questions;
  const Report report = build([&](platform::Bytes cubin, std::string_view function, uint64_t offset) {
    questions.push_back(format("{} {} {}", platform::text_of(cubin), function, offset));
    return Disassembly{"k.cu", 12, "STG.E [R2], R5"};
  });
  EXPECT_THAT(questions, ElementsAre("machine code k 64"));
  EXPECT_EQ(report.sites_of(2).at(0).place.line, 12);
  EXPECT_EQ(report.sites_of(2).at(0).instruction, "STG.E [R2], R5");
}

TEST_F(FromRecords, SourceComesFromTheRecordsAndNeverFromThisMachine) {
  const std::string file = folder() + "/it's; `odd`.cu", local = folder() + "/private.txt";
  platform::write_file(file, "first\nsecond\n");
  platform::write_file(local, "first\nprivate\n");
  record::SourceRecorder sources(process(), {});
  sources.record(file, {}, "");
  sources.record("/dev/zero", {}, "");
  std::filesystem::remove(file);
  process().launch(1, "k", 100, 10);
  process().site(1, 0, file, 2, {{"a", 1}});
  process().site(1, 1, "/dev/zero", 2, {{"a", 1}});
  process().site(1, 2, local, 2, {{"a", 1}});
  const Report report = build();
  EXPECT_EQ(report.source_line(report.sites_of(1)[0].place), "second");
  EXPECT_EQ(report.source_line(report.sites_of(1)[1].place), std::nullopt);
  EXPECT_EQ(report.source_line(report.sites_of(1)[2].place), std::nullopt);
}

TEST_F(FromRecords, DriverCallsInsideARuntimeCallAreNotCountedAgain) {
  process().call("cuMemAlloc", 110, 150, 2, record::Api::driver);
  process().call("cudaMalloc", 100, 200, 2);
  process().call("cuMemAlloc", 300, 307, 0, record::Api::driver);
  process().call("cuInit", 120, 131, 0, record::Api::driver, 2);
  const Report report = build();
  EXPECT_THAT(times_in(report, "api_call"),
              ElementsAre(Pair("cuInit", 11), Pair("cuMemAlloc", 7), Pair("cudaMalloc", 100)));
  ASSERT_EQ(report.failures().size(), 1);
  EXPECT_EQ(report.failures()[0].name, "cudaMalloc");
  EXPECT_EQ(report.processes().begin()->second.last_call, "cuMemAlloc");
}

TEST_F(FromRecords, ARangeThatNeverEndsLastsToTheLastRecord) {
  process().append(record::RangeEnd{1, 150});
  process().append(record::RangeStart{1, 100, process().text("closed")});
  process().append(record::RangeStart{2, 200, process().text("open")});
  process().call("cudaFree", 880, 900);
  EXPECT_THAT(times_in(build(), "nvtx_range"), ElementsAre(Pair("closed", 50), Pair("open", 700)));
}

TEST_F(FromRecords, PeakMemoryFollowsTimeAndNotArrival) {
  for (const auto& [time, bytes] : {std::pair{10, 100}, {40, 120}, {20, 50}, {30, -100}}) {
    process().append(record::Allocation{0, static_cast<uint64_t>(time), 0, bytes, record::Memory::device});
  }
  const Report report = build();
  ASSERT_EQ(report.memory_peaks().size(), 1);
  EXPECT_EQ(report.memory_peaks()[0].peak_bytes, 170);
  EXPECT_EQ(report.memory_peaks()[0].allocations, 3);
}

TEST_F(FromRecords, ADeviceMayComeAfterItsLaunchesAndIsSharedByProcesses) {
  wg::testing::RecordedProcess other(folder());
  process().launch(1, "k", 100, 10);
  process().rtx3090();
  other.rtx3090();
  const Report report = build();
  EXPECT_EQ(report.devices().size(), 1);
  ASSERT_NE(report.launch(1).device, nullptr);
  EXPECT_EQ(report.launch(1).device->compute_capability(), "8.6");
}

TEST_F(FromRecords, TheLauncherIsNotAProfiledProcess) {
  describe("sim", "trace", "139", "SIGSEGV");
  setting("--launch-skip", "5");
  const Report report = build();
  EXPECT_THAT(report.processes(), IsEmpty());
  EXPECT_THAT(report.evidence(10), IsEmpty());
  EXPECT_EQ(report.run().exit_status, 139);
  EXPECT_EQ(report.run().signal, "SIGSEGV");
  EXPECT_THAT(report.run().settings, ElementsAre(Pair("--launch-skip", "5")));
}

TEST_F(FromRecords, EvidenceIsLimitedForEachTopic) {
  for (int index = 0; index < 5; ++index)
    wg::testing::write_stored_evidence(process(), "common", {{"index", std::to_string(index)}});
  wg::testing::write_stored_evidence(process(), "rare", {});
  const Report report = build();
  const auto evidence = report.evidence(2);
  ASSERT_EQ(evidence.size(), 3);
  EXPECT_EQ(evidence[1].facts.at("index"), "1");
  EXPECT_EQ(evidence[2].topic, "rare");
}

TEST_F(FromRecords, AGroupPointsAtItsBestKnownLaunches) {
  process().launch(1, "k", 100, 900);
  process().launch(2, "k", 200, 10, {{"a", 1}, {"b", 1}});
  process().launch(3, "k", 300, 20, {{"a", 1}, {"b", 1}});
  process().launch(4, "k", 400, 30, {{"a", 1}});
  process().site(4, 0, "", 0, {{"a", 1}});
  const Report report = build();
  const LaunchGroup group = report.groups_of(*report.launch(1).kernel).at(0);
  EXPECT_EQ(group.counted_launch, 3);
  EXPECT_EQ(group.detailed_launch, 4);
  EXPECT_EQ(group.longest_ns, 900);
}

TEST_F(FromRecords, AFileCutShortGivesWhatCameBefore) {
  process().launch(1, "k", 100, 10);
  process().append(record::Cubin{1}, platform::bytes_of(std::string(20'000, 'x')));
  std::error_code refusal;
  std::filesystem::resize_file(process().path(), 12'000, refusal);
  if (refusal) GTEST_SKIP() << "this system cuts no file that is mapped";
  const Report report = build();
  EXPECT_EQ(order_in(report), "k");
  EXPECT_EQ(report.evidence(1).at(0).topic, "records-damaged");
}

}  // namespace
}  // namespace wg::report
