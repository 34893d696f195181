// A report as nvprof prints one, by its public manual and its users' published output.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "compat/listing.h"
#include "import/nvprof/vocabulary.h"

namespace wg::compat {

struct NvprofPrinting {
  bool csv = false;
  std::string time_unit = "auto";
  bool demangles = true;
  bool quiet = false;
  bool is_import = false;
  bool gpu_summary = false;
  bool api_summary = false;
  bool gpu_trace = false;
  bool api_trace = false;
};

// nvprof_times.cpp: the summaries and the traces.
void write_nvprof_times(const Printout& printout, const NvprofPrinting& printing);

using import::NvprofMetric;

// nvprof_metrics.cpp. "all" names every one. Names that are not known are added to `unknown`.
std::vector<NvprofMetric> nvprof_metrics_named(const std::vector<std::string>& names,
                                               std::vector<std::string>& unknown);

// Returns those for which no launch has a value.
std::vector<std::string> write_nvprof_metrics(const Printout& printout, const std::vector<NvprofMetric>& metrics,
                                              const NvprofPrinting& printing);

// nvprof_text.cpp: the pieces that both use.
// "==1234== ", with which nvprof starts its own lines.
std::string nvprof_prefix(const report::Process& process, const NvprofPrinting& printing);
void write_nvprof_heading(std::ostream& out, const report::Process& process, const NvprofPrinting& printing);
std::string nvprof_kernel(const report::Kernel& kernel, const NvprofPrinting& printing);
std::string nvprof_device(const report::Device* device, const report::Process& process);
std::string nvprof_time(double nanoseconds, const std::string& unit);
std::string nvprof_bytes(double bytes);

}  // namespace wg::compat
