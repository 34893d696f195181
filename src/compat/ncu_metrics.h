// From ncu's --set, --section and --metrics to the rows that are printed.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "compat/metric_lookup.h"
#include "import/ncu/vocabulary.h"
#include "record/options.h"

namespace wg::compat {

struct NcuRow {
  std::string title;  // Of its section.
  std::string label;
  std::string metric;
  std::string unit;  // Unscaled.
  std::optional<report::Value> value;
  std::string body_item;  // Empty for a row of the section's header.
};

class NcuMetrics {
 public:
  // With nothing asked for, it is the basic set. Throws std::invalid_argument for a name that ncu does not have.
  NcuMetrics(const std::string& set, const std::vector<std::string>& sections, std::vector<std::string> metrics);

  // What the report's own run was asked for, or else all sections.
  static NcuMetrics as_recorded(const report::Run& run);

  // What was asked for and cannot be printed, as in "--section PmSampling".
  const std::vector<std::string>& left_out() const { return left_out_; }
  bool has_sections() const { return !sections_.empty(); }

  // As --print-details takes it.
  void set_details(std::string_view details) { details_ = details; }
  bool prints_bodies() const { return details_ != "header"; }

  record::CounterOptions counters() const;

  // A section's row is left out if its value is not known. A metric that was named keeps its row.
  std::vector<NcuRow> rows(const MetricLookup& lookup) const;

 private:
  void add_section(const std::string& pattern);
  bool prints(const import::NcuLabel& row) const;

  std::vector<std::string> sections_;
  std::vector<std::string> metrics_;
  std::vector<std::string> left_out_;
  std::string details_ = "header";
  bool wants_everything_ = false;
};

// As ncu spells it, unscaled.
std::string ncu_unit_of(std::string_view metric);

void write_ncu_sets(std::ostream& out);
void write_ncu_sections(std::ostream& out);
void write_ncu_metric_names(std::ostream& out, bool with_suffixes);

}  // namespace wg::compat
