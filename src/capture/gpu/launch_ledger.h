#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "capture/gpu/recorded_launches.h"
#include "capture/gpu/recording.h"

namespace wg::collector {

// A kernel's run on the GPU, as CUPTI reports it.
struct KernelRun {
  record::Launch launch;
  uint64_t graph_node;  // 0 outside a graph.
  bool admitted = true;
};

// Joins what was decided when a launch was made with its record, which arrives later and on another thread.
// It holds only the launches that are under way, and none at all where records suffice.
class LaunchLedger {
 public:
  explicit LaunchLedger(Recording& recording);

  // Each asks the filter, and tells whether anything was admitted. `traced` says whether records will follow.
  bool launched(uint32_t correlation, std::string_view kernel, bool traced, const record::LaunchConfig& config);
  bool launched_graph(uint32_t correlation, const std::vector<std::string>& kernels, bool traced);
  void rejected(uint32_t correlation, bool was_admitted);

  // While a launch is measured, its runs wait here until one of the next two is called.
  void hold(uint32_t correlation);
  // For a launch that an instrument has disturbed. Runs that are still to come are dropped too.
  void drop(uint32_t correlation);
  // For a launch that ran undisturbed. Writes its runs so far, and gives them in order of time.
  std::vector<KernelRun> pass_on(uint32_t correlation);

  void arrived(KernelRun run, std::string_view kernel);
  void write(const KernelRun& run);

  // Whether every admitted launch outside graphs has its record.
  bool settled() const;

  uint64_t attempted() const { return recording_.writer.total(record::Tally::launches_attempted); }

  // Is told of each run that arrives, if it is set before the first launch.
  std::function<void(std::string_view kernel, const record::Launch& launch)> on_run;

  // Only where records suffice. It then decides on each launch that is traced.
  std::optional<RecordedLaunches> recorded;

 private:
  struct Entry {
    std::map<std::string, std::deque<bool>, std::less<>> verdicts;  // For each run of a kernel to come.
    enum { open, holding, dropped } state = open;
    std::vector<KernelRun> held;
  };

  void note_untraced(uint32_t correlation);
  Entry& entry_for(uint32_t correlation);
  bool take_verdict(Entry* entry, const KernelRun& run, std::string_view kernel);

  Recording& recording_;
  const bool filtering_;
  // The first launch after the window. Where kernel records must stay on, those from there on are already counted.
  std::atomic<uint64_t> first_after_window_ = UINT64_MAX;
  std::atomic<bool> ever_held_ = false;
  std::atomic<uint64_t> admitted_and_rejected_ = 0;
  std::mutex mutex_;
  std::map<uint32_t, Entry> entries_;
};

}  // namespace wg::collector
