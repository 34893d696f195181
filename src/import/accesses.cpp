#include "import/accesses.h"

#include <algorithm>

#include "platform/format.h"

namespace wg::import {
namespace {

constexpr double sector_bytes = 32;

// The second name of each is the one that analysis reads.
constexpr std::pair<const char*, const char*> synonyms[] = {
    {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"dram__bytes_op_read.sum", "dram__bytes_read.sum"},
    {"dram__bytes_op_write.sum", "dram__bytes_write.sum"},
};

std::optional<double> count_in(const Counts& counts, std::string_view name) {
  const auto found = counts.find(name);
  return found == counts.end() ? std::nullopt : std::optional(found->second);
}

std::string sum_name(std::string_view stem, std::string_view operation) {
  return format("{}_op_{}.sum", stem, operation);
}

std::optional<double> ideal_sectors(const Counts& totals, const Counts& site_sums, std::string_view operation) {
  const std::string sectors_name = sum_name("l1tex__t_sectors_pipe_lsu_mem_global", operation);
  const auto sectors = count_in(totals, sectors_name);
  if (!sectors) return std::nullopt;
  const auto total = [&](std::string_view stem) { return count_in(totals, sum_name(stem, operation)); };
  const auto use_of_sector = [&](std::string_view form) {
    return count_in(totals, format("smsp__sass_average_data_bytes_per_sector_mem_global_op_{}.{}", operation, form));
  };
  double ideal = 0;
  if (const auto exact = count_in(site_sums, sum_name("derived__ideal_sectors_mem_global", operation))) {
    ideal = *sectors - (count_in(site_sums, sectors_name).value_or(0) - *exact);
  } else if (const auto bytes = total("smsp__sass_data_bytes_mem_global")) {
    ideal = *bytes / sector_bytes;
  } else if (const auto bytes_used = use_of_sector("ratio")) {
    ideal = *sectors * *bytes_used / sector_bytes;
  } else if (const auto percent_used = use_of_sector("pct")) {
    ideal = *sectors * *percent_used / 100;
  } else {
    return std::nullopt;
  }
  return std::min(*sectors, std::max(ideal, total("l1tex__t_requests_pipe_lsu_mem_global").value_or(0)));
}

}  // namespace

void add_access(Counts& site, const Access& access) {
  const auto set = [&](std::string_view stem, double value) {
    site[sum_name(stem, access.is_load ? "ld" : "st")] = value;
  };
  if (access.space == Space::shared) {
    site[format("smsp__sass_inst_executed_op_shared_{}.sum", access.is_load ? "ld" : "st")] = access.requests;
    set("l1tex__data_pipe_lsu_wavefronts_mem_shared", access.actual);
    if (access.ideal)
      set("l1tex__data_bank_conflicts_pipe_lsu_mem_shared", std::max(0.0, access.actual - *access.ideal));
    return;
  }
  const std::string space = access.space == Space::global ? "global" : "local";
  set("l1tex__t_requests_pipe_lsu_mem_" + space, access.requests);
  set("l1tex__t_sectors_pipe_lsu_mem_" + space, access.actual);
  if (access.ideal && access.space == Space::global) set("derived__ideal_sectors_mem_global", *access.ideal);
}

void complete_totals(Counts& totals, const Counts& site_sums) {
  for (const auto& [theirs, ours] : synonyms) {
    if (const auto value = count_in(totals, theirs)) totals.try_emplace(ours, *value);
  }
  for (const std::string_view operation : {"ld", "st"}) {
    if (const auto ideal = ideal_sectors(totals, site_sums, operation)) {
      totals.try_emplace(sum_name("derived__ideal_sectors_mem_global", operation), *ideal);
    }
  }
}

}  // namespace wg::import
