#include "compat/ncu_metrics.h"

#include <algorithm>
#include <set>

#include "analysis/wording.h"
#include "base/spelling.h"
#include "base/table.h"
#include "base/text.h"
#include "record/launch_filter.h"

namespace wg::compat {
namespace {

struct NcuSet {
  std::string_view name;
  std::string_view sections;  // A regular expression.
};

constexpr NcuSet ncu_sets[] = {
    {"basic", "SpeedOfLight|LaunchStats|Occupancy|WorkloadDistribution"},
    {"default", "SpeedOfLight|LaunchStats|Occupancy"},
    {"detailed", "SpeedOfLight|LaunchStats|Occupancy|WorkloadDistribution|.*WorkloadAnalysis|SourceCounters"},
    {"full", ".*"},
    {"roofline", "SpeedOfLight"},
    {"source", "SourceCounters"},
};

// ncu draws these as charts, or they are about hardware that warpglass does not look at.
constexpr std::string_view sections_without_rows =
    "SpeedOfLight_.*|MemoryWorkloadAnalysis_.*|PmSampling.*|Nvlink.*|NumaAffinity|C2CLink";

auto whole_match(std::string_view pattern) { return record::kernel_matcher(format("regex:^({})$", pattern)); }

std::vector<std::string> section_ids(std::string_view pattern = ".*") {
  const auto matches = whole_match(pattern);
  std::vector<std::string> ids;
  for (const import::NcuLabel& row : import::ncu_labels()) {
    if ((ids.empty() || ids.back() != row.section) && matches(row.section)) ids.push_back(row.section);
  }
  return ids;
}

std::vector<std::string> items_in(const report::Run& run, std::string_view option) {
  const auto rows = base::split_rows(run.setting(option), ',');
  return rows.empty() ? std::vector<std::string>() : rows.front().cells;
}

// A counter's name without a suffix stands for all of its roll-ups that are known.
std::vector<std::string> names_for(const std::string& request, const MetricLookup& lookup) {
  std::vector<std::string> names;
  if (request.starts_with("regex:")) {
    const auto matches = whole_match(request.substr(request.find(':') + 1));
    for (const auto& [name, value] : lookup.stored()) {
      if (matches(name) || matches(name.substr(0, name.find('.')))) names.push_back(name);
    }
  } else if (request.find('.') == std::string::npos && !lookup.find(request)) {
    for (const char* suffix :
         {".avg", ".max", ".min", ".pct", ".ratio", ".sum", ".avg.pct_of_peak_sustained_elapsed"}) {
      if (lookup.find(request + suffix)) names.push_back(request + suffix);
    }
  }
  return names.empty() ? std::vector{request} : names;
}

}  // namespace

NcuMetrics::NcuMetrics(const std::string& set, const std::vector<std::string>& sections,
                       std::vector<std::string> metrics)
    : metrics_(std::move(metrics)),
      wants_everything_(set == "full" || set == "detailed" || set == "roofline" || set == "source") {
  if (!set.empty() || (sections.empty() && metrics_.empty())) {
    const auto* known = std::ranges::find(ncu_sets, set.empty() ? "basic" : set, &NcuSet::name);
    if (known != std::end(ncu_sets)) {
      sections_ = section_ids(known->sections);
    } else if (set != "none") {
      throw std::invalid_argument(format("--set {} is not supported. --list-sets shows those that are", set));
    }
  }
  for (const std::string& pattern : sections) add_section(pattern);
  std::erase_if(metrics_, [&](const std::string& name) {
    const bool is_list =
        name.starts_with("group:") || name.starts_with("breakdown:") || name.starts_with("pmsampling:");
    if (is_list) left_out_.push_back("--metrics " + name);
    wants_everything_ |= name.starts_with("regex:");
    if (name.starts_with("regex:")) record::kernel_matcher(name);
    return is_list;
  });
}

void NcuMetrics::add_section(const std::string& pattern) {
  const std::vector<std::string> ids =
      section_ids(pattern.starts_with("regex:") ? pattern.substr(pattern.find(':') + 1) : pattern);
  sections_.insert(sections_.end(), ids.begin(), ids.end());
  wants_everything_ |= std::ranges::count(ids, "SourceCounters") > 0;
  if (!ids.empty()) return;
  if (!whole_match(sections_without_rows)(pattern)) {
    throw std::invalid_argument(format("--section {} matches no section. The nearest is {}", pattern,
                                       base::nearest_word(pattern, section_ids())));
  }
  left_out_.push_back("--section " + pattern);
  wants_everything_ = true;
}

NcuMetrics NcuMetrics::as_recorded(const report::Run& run) {
  const std::vector<std::string> known = section_ids();
  std::vector<std::string> sections = items_in(run, "--section");
  std::erase_if(sections, [&](const std::string& id) { return std::ranges::count(known, id) == 0; });
  const std::vector<std::string> metrics = items_in(run, "--metrics");
  const bool has_set = run.settings.contains("--set") || (sections.empty() && metrics.empty());
  return {has_set ? "full" : "", sections, metrics};
}

bool NcuMetrics::prints(const import::NcuLabel& row) const {
  return details_ != (row.body_item.empty() ? "body" : "header") && std::ranges::count(sections_, row.section) > 0;
}

record::CounterOptions NcuMetrics::counters() const {
  // The default set is what advice needs.
  record::CounterOptions counters{.set = wants_everything_   ? record::MetricSet::full
                                         : sections_.empty() ? record::MetricSet::none
                                                             : record::MetricSet::standard,
                                  .all_launches = true};
  for (const import::NcuLabel& row : import::ncu_labels()) {
    // The rest exist only on some chips, or only in ncu.
    const bool is_common = metrics::hardware_of(row.metric) != metrics::HardwareUnit::derived &&
                           !base::contains(row.metric, "gcomp") && !base::contains(row.metric, "gmma");
    if (is_common && prints(row)) counters.metrics.push_back(row.metric);
  }
  std::ranges::copy_if(metrics_, std::back_inserter(counters.metrics),
                       [](const auto& name) { return !name.starts_with("regex:"); });
  return counters;
}

std::vector<NcuRow> NcuMetrics::rows(const MetricLookup& lookup) const {
  std::vector<NcuRow> rows;
  std::set<std::string> named;
  for (const std::string& request : metrics_) {
    for (std::string& name : names_for(request, lookup)) named.insert(std::move(name));
  }
  rows.reserve(named.size());
  for (const std::string& name : named) {
    rows.push_back({std::string(import::named_metrics_title), name, name, ncu_unit_of(name), lookup.find(name)});
  }
  for (const import::NcuLabel& row : import::ncu_labels()) {
    if (!prints(row)) continue;
    if (const auto value = lookup.find(row.metric))
      rows.push_back({row.title, row.label, row.metric, row.unit, value, row.body_item});
  }
  return rows;
}

std::string ncu_unit_of(std::string_view metric) {
  const auto labels = import::ncu_labels();
  if (const auto row = std::ranges::find(labels, metric, &import::NcuLabel::metric); row != labels.end())
    return row->unit;
  const auto has = [metric](std::string_view part) { return base::contains(metric, part); };
  if (has(".pct") || metric.ends_with("_pct")) return "%";
  if (has("sectors_per_request")) return "sector/request";
  if (has("bytes_per_sector")) return "byte/sector";
  if (has("__time_")) return "ns";
  if (has(".ratio") || metrics::is_launch_setting(metric)) return "";
  std::string unit;
  for (const std::string_view noun : {"bytes", "sectors", "requests", "cycles", "warps"}) {
    if (unit.empty() && has(noun)) unit = noun.substr(0, noun.size() - 1);
  }
  if (unit.empty() && has("inst_")) unit = "inst";
  if (unit.empty()) return unit;
  if (metric.ends_with(".per_second")) return unit == "cycle" ? "hz" : unit + "/s";
  return has(".per_cycle") && unit != "warp" ? unit + "/cycle" : unit;
}

void write_ncu_sets(std::ostream& out) {
  const std::string rule = format("{:-<10} {:-<40} {:-<7}\n", "", "", "");
  out << rule << format("{:10} {:40} {}\n", "Identifier", "Sections", "Enabled") << rule;
  for (const NcuSet& set : ncu_sets) {
    const std::vector<std::string> ids = section_ids(set.sections);
    out << format("{:10} {:40} {}\n", set.name, ids.front() + (ids.size() > 1 ? "," : ""),
                  set.name == "basic" ? "yes" : "no");
    for (size_t index = 1; index < ids.size(); ++index)
      out << format("{:10} {}{}\n", "", ids[index], index + 1 < ids.size() ? "," : "");
  }
}

void write_ncu_sections(std::ostream& out) {
  const std::string rule = format("{:-<33} {:-<40} {:-<7}\n", "", "", "");
  out << rule << format("{:33} {:40} {}\n", "Identifier", "Display Name", "Enabled") << rule;
  const auto is_basic = whole_match(ncu_sets[0].sections);
  for (const std::string& id : section_ids()) {
    const auto labels = import::ncu_labels();
    out << format("{:33} {:40} {}\n", id, std::ranges::find(labels, id, &import::NcuLabel::section)->title,
                  is_basic(id) ? "yes" : "no");
  }
}

void write_ncu_metric_names(std::ostream& out, bool with_suffixes) {
  report::ByName<std::string> lines;
  for (const metrics::MetricInfo& metric : metrics::all_metrics()) {
    const bool is_computed = !metric.formula.empty() || !metric.estimate.empty();
    if (metric.section.empty() && (!is_computed || metric.hardware == metrics::HardwareUnit::none)) continue;
    const std::string shown(with_suffixes ? metric.name : metric.name.substr(0, metric.name.find('.')));
    if (lines.contains(shown) && metric.meaning.empty()) continue;
    lines[shown] = format("{:75} {:15} {}", shown, ncu_unit_of(shown), metric.meaning);
  }
  const std::string rule = format("{:-<75} {:-<15} {:-<40}\n", "", "", "");
  out << rule << format("{:75} {:15} {}\n", "Metric Name", "Metric Unit", "Metric Description") << rule;
  for (const auto& [name, line] : lines) out << base::trimmed(line) << '\n';
}

}  // namespace wg::compat
