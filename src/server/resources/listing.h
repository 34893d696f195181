// A launch's counts arranged for the source view: by file and line, with a column for each metric.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/report.h"

namespace wg::server {

struct ListedLine {
  report::Metrics metrics;
  size_t first_instruction = 0;  // An index of the launch's sites.
};

struct ListedFile {
  std::string path;
  int64_t text_lines = 0;  // 0 if the report lacks the file.
  std::map<int64_t, ListedLine> lines;
};

struct Listing {
  report::Metrics totals;
  std::map<report::Id, ListedFile> files;
};

Listing listing_of(const report::Report& report, const std::vector<report::Site>& sites);

}  // namespace wg::server
