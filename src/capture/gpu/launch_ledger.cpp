#include "capture/gpu/launch_ledger.h"

#include <algorithm>
#include <utility>

#include "platform/program_signals.h"
#include "platform/self.h"

namespace wg::collector {
namespace {

using record::Tally;

// An entry outlives its launch if the record is dropped, or the node is disabled.
constexpr size_t max_ledger_entries = 1 << 18;

constexpr uint64_t minus(uint64_t count) { return ~count + 1; }

}  // namespace

LaunchLedger::LaunchLedger(Recording& recording)
    : recording_(recording), filtering_(!recording.filter.admits_everything()) {
  if (records_suffice(recording.options)) recorded.emplace(recording);
}

bool LaunchLedger::launched(uint32_t correlation, std::string_view kernel, bool traced,
                            const record::LaunchConfig& config) {
  const platform::DeferredSignals deferred;
  recording_.writer.count(Tally::launches_attempted);
  if (!filtering_) {
    recording_.writer.count(Tally::launches_admitted);
    return true;
  }
  if (!traced) note_untraced(correlation);
  const bool admitted = recording_.filter.admit(kernel, platform::wall_clock_ns(), config);
  if (traced) {
    const std::lock_guard lock(mutex_);
    entry_for(correlation).verdicts[""].push_back(admitted);
  }
  return admitted;
}

// A graph may run other kernels than it lists, so its kernels count as admitted only when their records arrive.
bool LaunchLedger::launched_graph(uint32_t correlation, const std::vector<std::string>& kernels, bool traced) {
  const platform::DeferredSignals deferred;
  recording_.writer.count(Tally::launches_attempted, kernels.size());
  if (!filtering_) return true;
  if (!traced) note_untraced(correlation);
  const uint64_t now = platform::wall_clock_ns();
  const std::lock_guard lock(mutex_);
  size_t admitted_count = 0;
  for (const std::string& kernel : kernels) {
    if (kernel.empty()) continue;
    const bool admitted = recording_.filter.admit(kernel, now);
    admitted_count += static_cast<size_t>(admitted);
    if (traced) entry_for(correlation).verdicts[kernel].push_back(admitted);
  }
  recording_.writer.count(Tally::launches_admitted, minus(admitted_count));
  return admitted_count > 0;
}

void LaunchLedger::rejected(uint32_t correlation, bool was_admitted) {
  const platform::DeferredSignals deferred;
  recording_.writer.count(Tally::launches_rejected);
  admitted_and_rejected_ += static_cast<uint64_t>(was_admitted);
  const std::lock_guard lock(mutex_);
  entries_.erase(correlation);
}

void LaunchLedger::hold(uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  entry_for(correlation).state = Entry::holding;
  ever_held_ = true;
}

void LaunchLedger::drop(uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  entry_for(correlation) = {.state = Entry::dropped};
}

std::vector<KernelRun> LaunchLedger::pass_on(uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entry_for(correlation);
  entry.state = Entry::open;
  std::vector<KernelRun> runs = std::exchange(entry.held, {});
  std::ranges::sort(runs, {}, [](const KernelRun& run) { return run.launch.start; });
  for (const KernelRun& run : runs) write(run);
  return runs;
}

void LaunchLedger::arrived(KernelRun run, std::string_view kernel) {
  if (run.launch.key.correlation >= first_after_window_) return;
  if (recorded) {
    run.admitted = recorded->kernel_arrived(kernel, run.launch.start, run.graph_node != 0);
  } else if (filtering_ || ever_held_) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(run.launch.key.correlation);
    Entry* entry = found == entries_.end() ? nullptr : &found->second;
    if (entry != nullptr && entry->state == Entry::dropped) return;
    run.admitted = take_verdict(entry, run, kernel);
    if (entry != nullptr && entry->state == Entry::holding) {
      entry->held.push_back(run);
      return;
    }
    if (entry != nullptr && entry->verdicts.empty()) entries_.erase(found);
  }
  if (on_run && run.admitted) on_run(kernel, run.launch);
  write(run);
}

void LaunchLedger::write(const KernelRun& run) {
  if (!run.admitted) return;
  record::Launch launch = run.launch;
  // Its span was taken by us, not by CUPTI.
  if (launch.timing == record::Timing::replayed) {
    launch.start = recording_.clock.from_wall_clock(launch.start);
    launch.end = launch.start + (run.launch.end - run.launch.start);
  }
  recording_.writer.append(launch);
  if (run.graph_node != 0 && !recorded) recording_.writer.count(Tally::launches_admitted);
  recording_.writer.count(Tally::launches_recorded);
  if (run.launch.timing == record::Timing::none) recording_.writer.count(Tally::records_untimed);
}

bool LaunchLedger::settled() const {
  const uint64_t rejected = admitted_and_rejected_ + (recorded ? recorded->admitted_and_rejected() : 0);
  return recording_.writer.total(Tally::launches_recorded) + rejected >=
         recording_.writer.total(Tally::launches_admitted);
}

void LaunchLedger::note_untraced(uint32_t correlation) {
  uint64_t none = UINT64_MAX;
  if (platform::wall_clock_ns() >= recording_.options.filter.window_end)
    first_after_window_.compare_exchange_strong(none, correlation);
}

LaunchLedger::Entry& LaunchLedger::entry_for(uint32_t correlation) {
  if (entries_.size() > max_ledger_entries) entries_.erase(entries_.begin());
  return entries_[correlation];
}

bool LaunchLedger::take_verdict(Entry* entry, const KernelRun& run, std::string_view kernel) {
  if (!filtering_) return true;
  if (entry != nullptr) {
    const auto verdicts = entry->verdicts.find(run.graph_node == 0 ? "" : kernel);
    if (verdicts != entry->verdicts.end()) {
      const bool admitted = verdicts->second.front();
      verdicts->second.pop_front();
      if (verdicts->second.empty()) entry->verdicts.erase(verdicts);
      return admitted;
    }
  }
  // No call announced this kernel, so it is judged now.
  const bool admitted = recording_.filter.admit(kernel, run.launch.start);
  if (admitted && run.graph_node != 0) recording_.writer.count(Tally::launches_admitted, minus(1));
  return admitted;
}

}  // namespace wg::collector
