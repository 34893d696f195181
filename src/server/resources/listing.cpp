#include "server/resources/listing.h"

namespace wg::server {

Listing listing_of(const report::Report& report, const std::vector<report::Site>& sites) {
  Listing listing;
  for (size_t index = 0; index < sites.size(); ++index) {
    const report::Site& site = sites[index];
    for (const auto& [name, value] : site.metrics) listing.totals[name] += value;
    if (site.place.line <= 0) continue;
    const auto [file, is_new] = listing.files.try_emplace(site.place.file_id);
    if (is_new) {
      file->second.path = site.place.file;
      while (report.source_line({site.place.file_id, {}, file->second.text_lines + 1})) ++file->second.text_lines;
    }
    ListedLine& line = file->second.lines.try_emplace(site.place.line, ListedLine{{}, index}).first->second;
    for (const auto& [name, value] : site.metrics) line.metrics[name] += value;
  }
  return listing;
}

}  // namespace wg::server
