#include "server/resources/resources.h"
#include "base/text.h"

namespace wg::server {
namespace {

struct ResourceKind {
  std::string_view name;
  Json (*make)(OpenReport& open, Arguments& arguments);
};

constexpr ResourceKind resource_kinds[] = {
    {"report", report_resource},
    {"advice", advice_resource},
    {"kernels", kernels_resource},
    {"activities", activities_resource},
    {"catalogue", catalogue_resource},
    {"launch", launch_resource},
    {"launches", launches_resource},
    {"metrics", metrics_resource},
    {"occupancy", occupancy_resource},
    {"code", code_resource},
    {"lines", lines_resource},
    {"instructions", instructions_resource},
    {"tracks", tracks_resource},
    {"tile", tile_resource},
    {"tiles", tiles_resource},
    {"find", find_resource},
    {"events", events_resource},
    {"system", system_resource},
    {"processes", processes_resource},
    {"diff", diff_resource},
    {"pair", pair_resource},
    {"changes", changes_resource},
    {"explanation", explanation_resource},
    {"beside", beside_resource},
    {"matches", matches_resource},
    {"listing", listing_resource},
    {"totals", totals_resource},
    {"gaps", gaps_resource},
    {"ranks", ranks_resource},
    {"rejections", rejections_resource},
};

}  // namespace

std::string_view Arguments::word() {
  const std::string_view first = rest_.substr(0, rest_.find('/'));
  rest_.remove_prefix(std::min(first.size() + 1, rest_.size()));
  return first;
}

int64_t Arguments::number() {
  const int64_t value = base::parse_number<int64_t>(word()).value_or(-1);
  if (value < 0) throw NoSuchResource();
  return value;
}

bool Arguments::take(std::string_view wanted) {
  if (Arguments(rest_).word() != wanted) return false;
  word();
  return true;
}

report::Span Arguments::span() {
  if (take("all")) return {};
  const report::Span span{number(), number()};
  if (span.from > span.to || span.to > report::latest_time) throw NoSuchResource();
  return span;
}

std::string_view Arguments::text() const {
  if (!rest_.starts_with('=')) throw NoSuchResource();
  return rest_.substr(1);
}

report::EventKind Arguments::event_kind() {
  const int64_t kind = number();
  if (kind >= std::ssize(report::event_tables())) throw NoSuchResource();
  return static_cast<report::EventKind>(kind);
}

Json Resources::get(std::string_view key) {
  Arguments arguments(key);
  const int64_t report = arguments.number();
  const auto* kind = std::ranges::find(resource_kinds, arguments.word(), &ResourceKind::name);
  if (report >= std::ssize(reports_) || kind == std::end(resource_kinds)) throw NoSuchResource();
  return kind->make(reports_[report], arguments);
}

}  // namespace wg::server
