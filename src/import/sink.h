// The report that a reader fills. It takes values as files give them, and repairs or drops those that make no sense.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "import/import.h"
#include "import/time_check.h"
#include "report/writer.h"

namespace wg::import {

using record::Direction;
using record::Memory;
using record::PageEvent;
using report::ByName;
using report::Id;
using report::Maybe;
using report::Origin;

// Where and when something happened. Times are in nanoseconds.
struct Event {
  int64_t pid = 0;
  Maybe start;
  Maybe end;
  Maybe correlation;
  Maybe thread;
  Maybe device;
  Maybe context;
  Maybe stream;
};

struct KernelRun {
  std::string_view name;  // Mangled, or a signature.
  record::Timing timing = record::Timing::traced;
  std::optional<double> duration;  // For a launch that has no start and end.
  std::array<Maybe, 3> grid;
  std::array<Maybe, 3> block;
  Maybe registers_per_thread;
  Maybe static_shared_bytes;
  Maybe dynamic_shared_bytes;
  Maybe local_bytes_per_thread;
  bool is_from_device = false;  // It runs within its parent's time.
  Maybe same_metrics_as;
};

// What a summary says of several launches, calls or copies. Times are in nanoseconds.
struct Summed {
  int64_t count = 0;
  std::optional<double> total, shortest, longest;
};

using MetricValues = ByName<double>;

class Sink {
 public:
  Sink(const std::string& report_path, OnProgress on_progress)
      : on_progress(std::move(on_progress)), writer_(report_path) {}

  const OnProgress on_progress;

  // What the file says of its run, stored at the end.
  struct Run : report::RunRow {
    // What ncu was asked for, which `warpglass ncu -i` prints again.
    std::set<std::string> sections;
    std::set<std::string> named_metrics;
  } run{{record::Backend::imported, record::RunMode::trace}};

  // These may come before or after the events that they describe. Only what an event names enters the report.
  void name_process(int64_t pid, std::string_view command);
  void name_thread(int64_t pid, int64_t thread, std::string_view name);
  void change_pid(int64_t from, int64_t to);
  report::Device& device(int64_t ordinal);

  Id add_launch(const Event& event, const KernelRun& kernel);
  // Makes up launches with that total, shortest and longest. Returns the one that is to hold the metrics of all.
  Id add_launches(const Event& event, KernelRun kernel, const Summed& summed);
  // Puts launches in the order in which they were made. It changes their ids, so it comes before any counts.
  void order_launches();
  void add_metric(Id launch, std::string_view name, double value, Origin origin = Origin::measured);
  // Counts for one instruction add up.
  void add_site(Id launch, std::string_view function, uint64_t offset, const report::Disassembly& code,
                const MetricValues& counts);

  void add_call(const Event& event, std::string_view name, Maybe result);
  void add_transfer(const Event& event, int64_t bytes, Direction direction, Memory source, Memory destination);
  // `kind` is "api_call" or "transfer".
  void add_totals(std::string_view kind, std::string_view name, const Summed& summed);
  void add_range(const Event& event, std::string_view name, std::string_view domain);
  void add_allocation(const Event& event, Maybe address, int64_t bytes, Memory memory);
  void add_page_event(const Event& event, PageEvent kind, Maybe address, int64_t amount);

  // Only the first damage is recorded: the rest tends to follow from it.
  void note_damage(std::string_view problem);
  // An error or a warning that the other profiler left in the file.
  void note_message(std::string_view text);
  // Something that the file holds and the report cannot. analysis/causes/imports.cpp lists the kinds.
  void note_left_out(evidence::LeftOut kind, uint64_t count);

  TimeCheck& time_check() { return time_check_; }
  report::Writer& writer() { return writer_; }
  void finish();

 private:
  Id process_id(int64_t pid);
  void store_thread_names();
  Maybe device_id(Maybe ordinal);
  report::EventColumns columns_of(const Event& event);

  report::Writer writer_;
  std::map<int64_t, Id> process_ids_;
  std::map<int64_t, std::string> commands_;
  std::map<std::pair<int64_t, int64_t>, std::string> thread_names_;  // By pid, like the next.
  std::set<std::pair<int64_t, int64_t>> threads_;
  std::map<int64_t, Id> device_ids_;
  std::map<int64_t, report::Device> devices_;
  std::pair<Maybe, Maybe> last_position_;
  bool is_in_order_ = true;
  bool is_damaged_ = false;
  size_t messages_ = 0;
  int64_t summed_launches_ = 0;
  bool has_made_up_launches_ = false;
  TimeCheck time_check_;
};

// Nothing for what no integer can hold.
Maybe whole_number(std::optional<double> value);

// The sum, or nothing if it overflows.
Maybe later_by(Maybe time, Maybe nanoseconds);

}  // namespace wg::import
