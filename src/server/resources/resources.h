// All that the page knows of a report comes as resources: pieces of JSON of bounded size, each with a key such as
// "0/launch/17". The first part of a key numbers the report. The server answers keys as they are asked for, and the
// single file holds the answers.
//
// To add one, declare it below, list it in resources.cpp, have html_file.cpp include it, and give it a type in
// web/src/data, which web/tests/types.spec.ts holds to what is really sent.
#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "analysis/timeline/event_queries.h"
#include "server/resources/json.h"
#include "server/resources/open_report.h"

namespace wg::server {

class NoSuchResource : public std::runtime_error {
 public:
  NoSuchResource() : runtime_error("the report has no such part") {}
};

// What follows a resource's name in its key. Each part is taken once, in order.
class Arguments {
 public:
  explicit Arguments(std::string_view text) : rest_(text) {}

  bool is_empty() const { return rest_.empty(); }
  std::string_view word();
  int64_t number();
  bool take(std::string_view wanted);  // The next word, if it is this one.
  report::EventKind event_kind();
  report::Span span();  // FROM/TO, or "all".
  std::string_view rest() const { return rest_; }
  // The rest, as "=TEXT". Without that sign, a browser would take ".." for a step in the path.
  std::string_view text() const;

 private:
  std::string_view rest_;
};

class Resources {
 public:
  explicit Resources(std::span<const NamedReport> reports) : reports_(reports.begin(), reports.end()) {
    if (reports_.size() > 1) reports_[0].baseline = &reports_[1];
  }

  // Throws NoSuchResource, or report::DatabaseError.
  Json get(std::string_view key);

 private:
  std::vector<OpenReport> reports_;
};

// summary.cpp
Json report_resource(OpenReport& open, Arguments& arguments);
Json advice_resource(OpenReport& open, Arguments& arguments);
Json kernels_resource(OpenReport& open, Arguments& arguments);     // PAGE
Json activities_resource(OpenReport& open, Arguments& arguments);  // KIND/PAGE
// launch.cpp
Json catalogue_resource(OpenReport& open, Arguments& arguments);
Json launch_resource(OpenReport& open, Arguments& arguments);     // LAUNCH
Json launches_resource(OpenReport& open, Arguments& arguments);   // KERNEL/PAGE
Json metrics_resource(OpenReport& open, Arguments& arguments);    // LAUNCH/PAGE
Json occupancy_resource(OpenReport& open, Arguments& arguments);  // DEVICE
// code.cpp
Json code_resource(OpenReport& open, Arguments& arguments);          // LAUNCH
Json lines_resource(OpenReport& open, Arguments& arguments);         // LAUNCH/FILE/PAGE, or LAUNCH/FILE/find/=TEXT
Json instructions_resource(OpenReport& open, Arguments& arguments);  // LAUNCH/PAGE, or LAUNCH/find/=TEXT
Json beside_resource(OpenReport& open, Arguments& arguments);        // LAUNCH/REPORT/BASE
// diff.cpp. REPORT/BASE is the launch that LAUNCH is compared with.
Json diff_resource(OpenReport& open, Arguments& arguments);         // PAGE
Json pair_resource(OpenReport& open, Arguments& arguments);         // LAUNCH[/REPORT/BASE]
Json changes_resource(OpenReport& open, Arguments& arguments);      // LAUNCH/REPORT/BASE/PAGE
Json explanation_resource(OpenReport& open, Arguments& arguments);  // LAUNCH/REPORT/BASE
// timeline.cpp
Json tracks_resource(OpenReport& open, Arguments& arguments);   // PAGE
Json tile_resource(OpenReport& open, Arguments& arguments);     // TRACK/LEVEL/INDEX
Json tiles_resource(OpenReport& open, Arguments& arguments);    // The same, again and again.
Json find_resource(OpenReport& open, Arguments& arguments);     // next|previous/START/KIND/ID/=TEXT
Json matches_resource(OpenReport& open, Arguments& arguments);  // =TEXT
// selection.cpp. KIND may be "all".
Json listing_resource(OpenReport& open, Arguments& arguments);  // SPAN/KIND/ORDER/=TEXT
Json totals_resource(OpenReport& open, Arguments& arguments);   // SPAN/KIND/=TEXT
Json gaps_resource(OpenReport& open, Arguments& arguments);     // SPAN
Json ranks_resource(OpenReport& open, Arguments& arguments);
// events.cpp
Json events_resource(OpenReport& open, Arguments& arguments);  // KIND/PAGE
Json rejections_resource(OpenReport& open, Arguments& arguments);
// system.cpp
Json system_resource(OpenReport& open, Arguments& arguments);     // PAGE
Json processes_resource(OpenReport& open, Arguments& arguments);  // PAGE

// Shared by several of them.
Json with_links(Json advice, OpenReport& open, const report::Place& place, const std::optional<report::Launch>& launch);
Json cause_json(OpenReport& open, const analysis::Cause& cause);
Json verdict_json(const analysis::Verdict& verdict);
std::string event_label(OpenReport& open, report::EventKind kind, report::Id name, size_t most_bytes);
Json outline_json(OpenReport& open, const report::TimedEvent& event, size_t most_name_bytes);
Json tracked_json(OpenReport& open, const analysis::TrackedEvent& event);
// Those that hold the text, or are it if it is in double quotes. A kernel also matches by its signature.
report::EventNames names_matching(OpenReport& open, std::string_view text);

}  // namespace wg::server
