#include "report/clocks.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "report/internal.h"

namespace wg::report {
namespace {

// Times within this range can be added and subtracted.
constexpr int64_t farthest_time = int64_t{1} << 61;
constexpr int64_t earliest_wall_clock_ns = 1'000'000'000'000'000'000;  // In 2001.
constexpr int64_t usual_spread_of_ends_ns = 50'000;
constexpr size_t anchors_in_fit = 5;
constexpr size_t samples_in_fit = 64;
// One recording may begin this many collectives before another.
constexpr int64_t most_skipped_collectives = 256;

int64_t bounded(int64_t time) { return std::clamp(time, -farthest_time, farthest_time); }

std::vector<Collective> evenly_spread(std::span<const Collective> all, size_t most) {
  if (all.size() <= most) return {all.begin(), all.end()};
  std::vector<Collective> some;
  for (size_t index = 0; index < most; ++index) some.push_back(all[index * (all.size() - 1) / (most - 1)]);
  return some;
}

// For each of `own` that has a counterpart once it is moved by `offset`: how much later that counterpart ends.
std::vector<int64_t> lags_of(std::span<const Collective> own, int64_t offset, std::span<const Collective> reference) {
  std::vector<int64_t> lags;
  for (Collective moved : own) {
    moved.start = bounded(moved.start + offset);
    moved.end = bounded(moved.end + offset);
    const auto key = [](const Collective& some) { return std::pair(some.kernel, some.end); };
    const auto later = std::ranges::lower_bound(reference, key(moved), {}, key);
    std::optional<int64_t> lag;
    for (auto other = later == reference.begin() ? later : later - 1; other <= later && other != reference.end();
         ++other) {
      if (end_together(moved, *other) && (!lag || other->end - moved.end < -*lag)) lag = other->end - moved.end;
    }
    if (lag) lags.push_back(*lag);
  }
  return lags;
}

int64_t median_of(std::vector<int64_t> numbers) {
  const auto middle = numbers.begin() + std::ssize(numbers) / 2;
  std::ranges::nth_element(numbers, middle);
  return *middle;
}

std::span<const Collective> of_kernel(std::span<const Collective> all, const Collective& example) {
  return {std::ranges::lower_bound(all, example.kernel, {}, &Collective::kernel),
          std::ranges::upper_bound(all, example.kernel, {}, &Collective::kernel)};
}

// Tries a few collectives against those at about the same place in the reference, and keeps the offset under which
// most others end close together.
int64_t likeliest_offset(std::span<const Collective> own, std::span<const Collective> reference) {
  const std::vector<Collective> samples = evenly_spread(own, samples_in_fit);
  const auto score_of = [&](int64_t offset) {
    double score = 0;
    for (const int64_t lag : lags_of(samples, offset, reference))
      score += 1 / (1 + 4.0 * static_cast<double>(std::abs(lag)) / usual_spread_of_ends_ns);
    return score;
  };
  int64_t best = 0;
  double best_score = score_of(0);
  for (const Collective& anchor : evenly_spread(own, anchors_in_fit)) {
    const std::span ours = of_kernel(own, anchor), theirs = of_kernel(reference, anchor);
    const int64_t place = std::ranges::lower_bound(ours, anchor.end, {}, &Collective::end) - ours.begin();
    const int64_t expected = place * std::ssize(theirs) / std::ssize(ours);
    const int64_t last = std::min(expected + most_skipped_collectives, std::ssize(theirs) - 1);
    for (int64_t index = std::max<int64_t>(0, expected - most_skipped_collectives); index <= last; ++index) {
      const int64_t offset = theirs[index].end - anchor.end;
      if (const double score = score_of(offset); score > best_score)
        std::tie(best, best_score) = std::pair(offset, score);
    }
  }
  return best;
}

// 0 unless enough collectives agree on an offset, and it is larger than their own scatter.
int64_t offset_between(std::span<const Collective> own, std::span<const Collective> reference) {
  const int64_t rough = likeliest_offset(own, reference);
  std::vector<int64_t> lags = lags_of(own, rough, reference);
  const size_t needed = std::max<size_t>(3, std::min(own.size(), reference.size()) / 4);
  // One or two are evidence only if there are no others, and the clocks as they are make them impossible.
  const bool is_forced =
      lags.size() == own.size() && own.size() == reference.size() && lags_of(own, 0, reference).empty();
  if (lags.size() < needed && !is_forced) return 0;
  const int64_t middle = median_of(lags);
  for (int64_t& lag : lags) lag = std::abs(lag - middle);
  return std::abs(rough + middle) / 3 > median_of(lags) ? rough + middle : 0;
}

}  // namespace

bool is_collective(std::string_view name) {
  return name.starts_with("nccl") || base::contains(name, "cross_device_reduce");
}

std::vector<Collective> read_collectives(const Database& database) {
  std::vector<Collective> all;
  for (Statement kernel = database.prepare("SELECT id, name FROM kernel ORDER BY id"); kernel.step();) {
    if (!is_collective(kernel.text(1))) continue;
    for (Statement& row = database.query(R"(SELECT kernel, end_ns, start_ns, process, device, id FROM launch
                                            WHERE kernel = ? AND end_ns >= start_ns ORDER BY end_ns)",
                                         kernel.integer(0));
         row.step();) {
      all.push_back({row.integer(0), bounded(row.integer(1)), bounded(row.integer(2)), row.integer(3), row.integer(4),
                     row.integer(5)});
    }
  }
  return all;
}

bool end_together(const Collective& one, const Collective& other) {
  // The GPU that came last did not wait, so its time is that of the transfer.
  const int64_t transfer = std::min(one.end - one.start, other.end - other.start);
  return one.kernel == other.kernel && std::max(one.start, other.start) <= std::min(one.end, other.end) &&
         std::abs(one.end - other.end) <= std::max(usual_spread_of_ends_ns, transfer / 5);
}

void write_clock_offsets(const Database& database) {
  if (database.number("SELECT count(*) FROM run") < 2) return;
  std::map<std::pair<Id, Id>, std::vector<Collective>> by_gpu;
  for (const Collective& part : read_collectives(database)) by_gpu[{part.process, part.device}].push_back(part);
  if (by_gpu.empty()) return;

  // The runs of one host share its wall clock. Any other run counts from a start of its own.
  std::map<Id, std::string> clock_of_process;
  const bool is_wall_clock = by_gpu.begin()->second.front().end > earliest_wall_clock_ns;
  for (auto row = database.prepare("SELECT process.id, run.id, host FROM process JOIN run ON run.id = run");
       row.step();)
    clock_of_process[row.integer(0)] = is_wall_clock && !row.is_null(2) ? "host " + row.text(2) : row.text(1);
  std::map<std::string, int64_t> offsets{{clock_of_process[by_gpu.begin()->first.first], 0}};
  for (const auto& [gpu, parts] : by_gpu) {
    const auto [entry, is_new] = offsets.try_emplace(clock_of_process[gpu.first]);
    if (is_new) entry->second = offset_between(parts, by_gpu.begin()->second);
  }
  for (const auto& [process, clock] : clock_of_process) {
    if (offsets[clock] != 0) database.insert("clock_offset", process, offsets[clock]);
  }
}

Clocks::Clocks(const Database& database) {
  if (!database.prepare("PRAGMA table_info(clock_offset)").step()) return;
  for (Statement row = database.prepare("SELECT process, offset_ns FROM clock_offset"); row.step();)
    offsets_[row.integer(0)] = bounded(row.integer(1));
}

int64_t Clocks::offset_of(Id process) const { return base::value_at(offsets_, process).value_or(0); }

int64_t Clocks::aligned(Id process, int64_t time) const {
  const int64_t offset = offset_of(process);
  return offset == 0 ? time : bounded(time) + offset;
}

}  // namespace wg::report
