// A report as ncu prints one, by its public manual and its users' published output.
#pragma once

#include <set>
#include <string>

#include "compat/listing.h"
#include "compat/ncu_metrics.h"

namespace wg::compat {

// Each as the option of that name takes it.
struct NcuPrinting {
  std::string page;
  bool csv = false;
  bool groups_digits = true;  // In the CSV.
  std::string units;
  std::string summary = "none";
  std::string kernel_base = "demangled";
  std::string metric_name = "label";
  std::string nvtx_rename = "none";
  std::string source = "sass";
  bool is_import = false;
  bool advice = true;
  bool raw_has_everything = true;  // And not only what was asked for.
};

struct NcuPrinted {
  uint64_t launches = 0;
  uint64_t launches_without_source = 0;
  std::set<std::string> unknown_metrics;  // Asked for by name, and printed as n/a.
};

// ncu_pages.cpp: one launch's part of the source page. False if it has no counts for its instructions.
bool write_ncu_source(const Printout& printout, const report::Launch& launch, const std::string& name,
                      const NcuPrinting& printing);
void write_ncu_session(const Printout& printout, const NcuPrinting& printing);

NcuPrinted write_ncu(const Printout& printout, const NcuMetrics& metrics, const NcuPrinting& printing);

}  // namespace wg::compat
