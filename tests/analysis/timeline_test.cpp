#include <gmock/gmock.h>

#include <random>

#include "analysis/source/line_matches.h"
#include "analysis/timeline/gaps.h"
#include "analysis/timeline/ranks.h"
#include "platform/file.h"
#include "report/writer.h"

namespace wg::analysis {
namespace {

struct TimedLaunch {
  report::Id rank;  // From 1.
  int64_t start, end;
  const char* kernel = "work";
  int64_t stream = 7;
};

class ZoomedTimeline : public ::testing::Test {
 protected:
  const report::ZoomLevels& arrange(const std::vector<TimedLaunch>& launches) {
    const std::string path = format("{}/{}.wgr", folder_.path(), ++files_);
    report::Writer writer(path);
    for (report::Id rank = 1; rank <= std::ranges::max(launches, {}, &TimedLaunch::rank).rank; ++rank) {
      writer.add(report::RunRow{.rank = rank - 1, .id = rank});
      writer.add(report::ProcessRow{.id = rank, .run = rank});
    }
    for (const auto& [rank, start, end, kernel, stream] : launches)
      writer.add(report::LaunchRow{{rank, start, end, {}, {}, {}, {}, stream}, writer.kernel_id(kernel)});
    writer.finish();
    zoom_.reset();
    return zoom_.emplace(report_.emplace(path));
  }

  // Rank 2 comes late to each of 40 collectives, and its recording lacks the first five and every third.
  RankWaits waits_with(int64_t skew, int64_t shift_of_ends = 0) {
    std::mt19937 random(1);
    std::vector<TimedLaunch> launches;
    for (int64_t step = 0, time = 1'000'000'000; step < 40; ++step) {
      time += 2'000'000 + static_cast<int64_t>(random() % 300'000);
      launches.push_back({1, time - 900'000, time, "ncclAllReduce"});
      const int64_t end = time + skew + shift_of_ends * step + static_cast<int64_t>(random() % 4000) - 2000;
      if (step >= 5 && step % 3 != 0) launches.push_back({2, end - 200'000, end, "ncclAllReduce"});
    }
    const report::ZoomLevels& zoom = arrange(launches);
    return waits_among_ranks(*report_, zoom, 1);
  }

  platform::TemporaryFolder folder_;
  int files_ = 0;
  std::optional<report::Report> report_;
  std::optional<report::ZoomLevels> zoom_;
};

TEST_F(ZoomedTimeline, AnyStretchHasTheTotalsAndGapsOfItsEvents) {
  std::mt19937 random(3);
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  constexpr int64_t length = 200'000;
  std::vector<TimedLaunch> launches{{1, 0, 1}};
  std::vector<int> running(length);
  while (launches.size() < 4000) {
    const int64_t start = below(length - 5000);
    launches.push_back({1, start, start + 1 + below(below(500) == 0 ? 5000 : 60), "work", below(2)});
  }
  for (const TimedLaunch& launch : launches) {
    for (int64_t time = launch.start; time < launch.end; ++time) ++running[time];
  }
  const report::ZoomLevels& zoom = arrange(launches);
  for (int round = 0; round < 40; ++round) {
    const int64_t from = round < 10 ? round << 14 : below(length - 40'000);
    const report::Span span{from, from + 500 + below(30'000)};
    int64_t count = 0, time = 0, busy = 0, gaps = 0, longest = 0;
    for (const auto& [rank, start, end, kernel, stream] : launches) {
      if (start > span.to || end < span.from) continue;
      ++count;
      longest = std::max(longest, end - start);
    }
    for (int64_t at = span.from; at < span.to; ++at) {
      time += running[at];
      busy += static_cast<int>(running[at] > 0);
      gaps += static_cast<int>(running[at] == 0 && (at == span.from || running[at - 1] > 0));
    }
    const EventList list = list_events(zoom, {span}, EventOrder::longest, 3);
    EXPECT_EQ(list.total, count);
    EXPECT_EQ(list.first.at(0).busy, longest);
    EXPECT_EQ(totals_by_name(zoom, {span}).at(0).time, time);
    EXPECT_EQ(time_within(zoom, zoom.gpu_tracks().at(0), span), busy);
    EXPECT_EQ(gaps_in(*report_, zoom, span, 1).total, gaps);
  }
}

TEST_F(ZoomedTimeline, ClocksAreAlignedThoughCollectivesAreMissing) {
  for (const int64_t skew : {-700'000'000, 2'150'000, 90'000}) {
    const RankWaits waits = waits_with(skew);
    EXPECT_NEAR(waits.ranks.at(0).clock_offset, -skew, 2000);
    EXPECT_THAT(waits.verdict, ::testing::HasSubstr("wait for rank 1: it came last to 23 of 23"));
  }
}

TEST_F(ZoomedTimeline, ClocksStayUnlessCollectivesShowAnOffset) {
  EXPECT_EQ(waits_with(0).note_on_clocks, "");
  EXPECT_EQ(waits_with(5'000'000'000, 7'654'321).note_on_clocks, "");
}

TEST(CommonLines, SurviveInsertionsRepeatsAndIndentation) {
  const std::vector<std::string> now{"}", "a", "new", "}", "  b", "}", "c"},
      before{"}", "a", "}", "b", "}", "old", "c"};
  std::vector<std::array<size_t, 3>> runs;
  for (const auto& [line, other, count] : common_lines(now, before)) runs.push_back({line, other, count});
  EXPECT_EQ(runs, (std::vector<std::array<size_t, 3>>{{1, 1, 2}, {4, 3, 3}, {7, 7, 1}}));
  EXPECT_THAT(common_lines(now, {}), ::testing::IsEmpty());
}

}  // namespace
}  // namespace wg::analysis
