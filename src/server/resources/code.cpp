// The source view. A row's counts are an array, with a place for each of the code's columns.
#include "analysis/source/line_matches.h"
#include "analysis/timeline/best_few.h"
#include "base/text.h"
#include "server/resources/resources.h"

namespace wg::server {
namespace {

using analysis::FileCosts;
using analysis::SourceCosts;

constexpr int64_t rows_in_page = 200;
constexpr size_t most_columns = 80;
constexpr int64_t most_files = 200;
constexpr size_t most_bare_lines = 20'000;
constexpr size_t most_hot_spots = 8;
constexpr int64_t most_found_rows = 20'000;
constexpr int64_t most_common_runs = 20'000;
constexpr int64_t most_calls = 32;

// Where some do not fit, those go that the catalogue does not know.
std::vector<std::string_view> columns_of(const SourceCosts& costs) {
  const auto is_known = [](std::string_view name) {
    return name == metrics::pc_samples || metrics::find_in_catalogue(name) != nullptr ||
           std::ranges::count(metrics::catalogue(), name, &metrics::MetricInfo::samples) > 0;
  };
  std::vector<std::string_view> names;
  for (const auto& [name, total] : costs.totals) names.push_back(name);
  std::stable_partition(names.begin(), names.end(), is_known);
  names.resize(std::min(names.size(), most_columns));
  return names;
}

Json counts_json(const std::vector<std::string_view>& columns, const report::Metrics& metrics) {
  Json counts = Json::array();
  for (const std::string_view name : columns) counts.push_back(compact(analysis::count_in(metrics, name)));
  while (!counts.empty() && counts.back() == 0) counts.erase(counts.size() - 1);
  return counts;
}

struct HotSpot {
  double count;
  report::Id file;  // 0 for an instruction.
  int64_t row;      // A line's number, or an instruction's index.
  int64_t position = 0;

  static auto rank_of(const HotSpot& spot) { return std::tuple(-spot.count, spot.file, spot.row); }
};

// The places with the highest counts of each metric.
class HotSpots {
 public:
  void offer(const report::Metrics& metrics, HotSpot spot) {
    for (const auto& [name, value] : metrics) {
      spot.count = value.number;
      if (spot.count > 0) of(name).offer(spot);
    }
  }

  Json take(std::string_view name) {
    return first_of(of(name).take(), most_hot_spots, [](const HotSpot& spot) {
      return Json{{"count", compact(spot.count)}, {"file", spot.file}, {"row", spot.row}, {"position", spot.position}};
    });
  }

 private:
  using Best = analysis::BestFew<HotSpot, decltype(&HotSpot::rank_of)>;

  Best& of(std::string_view name) { return best_.try_emplace(name, most_hot_spots, &HotSpot::rank_of).first->second; }

  std::map<std::string_view, Best> best_;
};

Json columns_json(const SourceCosts& costs, const std::vector<report::Site>& sites) {
  HotSpots lines, instructions;
  for (const auto& [id, file] : costs.files) {
    for (const auto& [number, line] : file.lines) lines.offer(line.own, {0, id, number});
  }
  for (int64_t index = 0; index < std::ssize(sites); ++index)
    instructions.offer(sites[index].metrics, {0, 0, index, sites[index].position});
  return first_of(columns_of(costs), most_columns, [&](std::string_view name) {
    return Json{{"name", clip(name, name_bytes)},
                {"total", value_json(costs.totals.find(name)->second)},
                {"hot_lines", lines.take(name)},
                {"hot_instructions", instructions.take(name)}};
  });
}

// A file that is missing, or is shorter than its counts say, is shown as only the lines that have counts.
bool has_text(OpenReport& open, report::Id id, const FileCosts& file) {
  return file.lines.rbegin()->first <= std::ssize(open.report().source_lines(id));
}

const FileCosts& file_in(const SourceCosts& costs, report::Id id) {
  const auto entry = costs.files.find(id);
  if (entry == costs.files.end()) throw NoSuchResource();
  return entry->second;
}

// For each column, the index of the line's instruction with the highest count, or else of its first.
Json hottest_json(const std::vector<std::string_view>& columns, const analysis::LineCost& line,
                  const std::vector<report::Site>& sites) {
  std::map<std::string_view, std::pair<double, size_t>> best;
  for (const size_t index : line.sites) {
    for (const auto& [name, value] : sites[index].metrics) {
      if (auto& so_far = best[name]; value.number > so_far.first) so_far = {value.number, index};
    }
  }
  Json hottest = Json::array();
  for (const std::string_view name : columns)
    hottest.push_back(best[name].first > 0 ? best[name].second : line.sites[0]);
  while (hottest.size() > 1 && hottest.back() == hottest[hottest.size() - 2]) hottest.erase(hottest.size() - 1);
  return hottest;
}

Json rows_containing(const auto& rows, const auto& text_of, std::string_view text) {
  const std::string wanted = base::lower_case(text);
  std::vector<size_t> found;
  for (size_t index = 0; index < rows.size(); ++index) {
    if (base::contains(base::lower_case(std::invoke(text_of, rows[index])), wanted)) found.push_back(index);
  }
  return page_of(found, most_found_rows, 0, [](size_t index) { return Json(index); });
}

}  // namespace

Json code_resource(OpenReport& open, Arguments& arguments) {
  const report::Id launch = arguments.number();
  const SourceCosts& costs = open.source_costs(launch);
  const analysis::LaunchProfile& profile = open.profile(launch);
  const std::vector<report::Site>& sites = profile.sites;
  size_t bare_lines = 0;
  const auto file_json = [&](const auto& entry) {
    const auto& [id, file] = entry;
    Json item = {{"id", id}, {"path", clip(file.path, line_bytes)}, {"name", clip(file.name, name_bytes)}};
    if (has_text(open, id, file)) return item;
    item["bare_lines"] = Json::array();
    for (const auto& [number, line] : file.lines) {
      if (bare_lines++ < most_bare_lines) item["bare_lines"].push_back(number);
    }
    return item;
  };
  const bool is_ptx = !sites.empty() && sites.front().is_ptx;
  const auto has_instruction_with = [&](std::string_view part) {
    return std::ranges::any_of(
        sites, [&](auto& site) { return !site.instruction.empty() && base::contains(site.instruction, part); });
  };
  Json code = {{"language", is_ptx ? "PTX" : "SASS"},
               {"has_text", has_instruction_with("")},
               // No register of SASS has a percent sign.
               {"is_named_by_ptx", !is_ptx && has_instruction_with("%")},
               {"has_inlined", !costs.calls.empty()},
               {"columns", columns_json(costs, sites)},
               {"shown", analysis::telling_metrics(profile, costs.totals)},
               {"files", first_of(costs.files, most_files, file_json)}};
  code["is_cut_short"] =
      costs.totals.size() > most_columns || std::ssize(costs.files) > most_files || bare_lines > most_bare_lines;
  return code;
}

Json lines_resource(OpenReport& open, Arguments& arguments) {
  const report::Id launch = arguments.number(), id = arguments.number();
  const SourceCosts& costs = open.source_costs(launch);
  const FileCosts& file = file_in(costs, id);
  const std::vector<std::string>& text = open.report().source_lines(id);
  const bool is_bare = !has_text(open, id, file);
  if (arguments.take("find"))
    return rows_containing(std::span(text).first(is_bare ? 0 : text.size()), std::identity(), arguments.text());
  const std::vector<std::string_view> columns = columns_of(costs);
  const auto line_json = [&](int64_t number) {
    Json row = {{"line", number}};
    const auto line = file.lines.find(number);
    if (line == file.lines.end() || line->second.sites.empty()) return row;
    row["counts"] = counts_json(columns, line->second.own);
    if (!line->second.inlined.empty()) row["inlined"] = counts_json(columns, line->second.inlined);
    row["hottest"] = hottest_json(columns, line->second, open.profile(launch).sites);
    return row;
  };
  if (is_bare)
    return page_of(file.lines, rows_in_page, arguments.number(), [&](auto& entry) { return line_json(entry.first); });
  return ListPage(std::ssize(text), rows_in_page, arguments.number()).by_index([&](int64_t index) {
    Json row = line_json(index + 1);
    row["text"] = clip(text[index], line_bytes);
    return row;
  });
}

Json instructions_resource(OpenReport& open, Arguments& arguments) {
  const report::Id launch = arguments.number();
  const SourceCosts& costs = open.source_costs(launch);
  const std::vector<report::Site>& sites = open.profile(launch).sites;
  if (arguments.take("find")) return rows_containing(sites, &report::Site::instruction, arguments.text());
  const std::vector<std::string_view> columns = columns_of(costs);
  return ListPage(std::ssize(sites), rows_in_page, arguments.number()).by_index([&](size_t index) {
    const report::Site& site = sites[index];
    Json row = {{"position", site.position},
                {"text", clip(site.instruction, line_bytes)},
                {"counts", counts_json(columns, site.metrics)}};
    if (site.place.line > 0) {
      row["file"] = site.place.file_id;
      row["line"] = site.place.line;
    }
    if (const auto chain = base::value_at(costs.calls_by_site, index)) {
      row["calls"] = first_of(costs.calls[*chain].places, most_calls, [](const report::Place& call) {
        return Json::array({call.file_id, call.line});
      });
    }
    return row;
  });
}

// For each file of a launch, the one that answers to it in another launch. Their lines are matched only if the two
// are of one kernel, since lines in common would otherwise lead away from the other kernel.
Json beside_resource(OpenReport& open, Arguments& arguments) {
  const report::Id launch = arguments.number();
  OpenReport& other = open.report_numbered(arguments.number());
  const report::Id base = arguments.number();
  if (open.launch(launch).kernel->name != other.launch(base).kernel->name) return Json::array();
  const auto &ours = open.source_costs(launch).files, &theirs = other.source_costs(base).files;
  Json pairs = Json::array();
  int64_t room = most_common_runs;
  for (const auto& [id, file] : ours) {
    auto match = std::ranges::find(theirs, file.name, [](const auto& entry) { return entry.second.name; });
    if (ours.size() == 1 && theirs.size() == 1) match = theirs.begin();
    if (match == theirs.end() || std::ssize(pairs) == most_files || room <= 0) continue;
    const auto runs = analysis::common_lines(open.report().source_lines(id), other.report().source_lines(match->first));
    const auto run_json = [](auto& run) { return Json::array({run.line, run.other_line, run.count}); };
    pairs.push_back({{"file", id}, {"base_file", match->first}, {"common", first_of(runs, room, run_json)}});
    room -= std::ssize(runs);
  }
  return pairs;
}

}  // namespace wg::server
