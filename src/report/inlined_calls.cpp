#include "report/inlined_calls.h"

#include <utility>

#include "report/internal.h"

namespace wg::report {

std::vector<InlinedCalls> inlined_calls_of(const Report& report, std::span<const Site> sites) {
  // The first call of each instruction is joined to that instruction, which tells namesakes in two modules apart.
  Statement row = Internal::database(report).prepare(R"(
      SELECT call.file, path, call.line, string.text, own.position, own.file, own.line FROM instruction AS call
      JOIN source_file ON source_file.id = call.file
      LEFT JOIN instruction AS own ON own.id = call.id - 1 AND own.language != ?1
      LEFT JOIN string ON string.id = own.function
      WHERE call.language = ?1 ORDER BY call.id)");
  if (!row.with(inlined_call_language).step()) return {};

  std::multimap<std::tuple<int64_t, Id, int64_t, std::string_view>, size_t> indexes;
  for (size_t index = 0; index < sites.size(); ++index) {
    const Site& site = sites[index];
    indexes.insert({{site.position, site.place.file_id, site.place.line, site.function}, index});
  }
  std::map<std::vector<Place>, std::vector<size_t>> by_places;
  for (bool has_row = true; has_row;) {
    const std::string function = row.text(3);
    const auto site = indexes.extract({row.integer(4), row.integer(5), row.integer(6), function});
    std::vector<Place> places;
    do {
      if (site && row.integer(2) > 0) places.push_back({row.integer(0), row.text(1), row.integer(2)});
      has_row = row.step();
    } while (has_row && row.is_null(4));
    if (!places.empty()) by_places[std::move(places)].push_back(site.mapped());
  }
  return base::transformed(by_places, [](auto& entry) { return InlinedCalls{entry.first, std::move(entry.second)}; });
}

}  // namespace wg::report
