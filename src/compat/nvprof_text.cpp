#include "compat/nvprof_output.h"
#include "import/ncu/vocabulary.h"
#include "output/page.h"

namespace wg::compat {
namespace {

std::string with_digits(double value, int digits) {
  const int before_point = value < 10 ? 1 : value < 100 ? 2 : 3;
  return format("{:.{}f}", value, digits - before_point);
}

}  // namespace

std::string nvprof_prefix(const report::Process& process, const NvprofPrinting& printing) {
  return printing.is_import ? "======== " : format("=={}== ", process.pid);
}

void write_nvprof_heading(std::ostream& out, const report::Process& process, const NvprofPrinting& printing) {
  if (printing.quiet) return;
  const std::string prefix = nvprof_prefix(process, printing);
  const std::string mark = process.run->is_simulated() ? format(" ({})", import::simulated_mark) : "";
  if (!printing.is_import || !mark.empty())
    out << prefix << "Profiling application: " << output::printable(process.command) << mark << '\n';
  out << prefix << "Profiling result:\n";
}

std::string nvprof_kernel(const report::Kernel& kernel, const NvprofPrinting& printing) {
  return output::printable(printing.demangles ? kernel.signature : kernel.mangled);
}

std::string nvprof_device(const report::Device* device, const report::Process& process) {
  const std::string name =
      device == nullptr ? "GPU (0)" : format("{} ({})", output::printable(device->name), device->ordinal);
  return process.run->is_simulated() ? format("{} {}", import::simulated_mark, name) : name;
}

std::string nvprof_time(double nanoseconds, const std::string& unit) {
  if (unit != "auto" && unit != "col") return format("{:.6f}", nanoseconds / import::scale_of(unit));
  if (nanoseconds < 1e3) return format("{:.0f}ns", nanoseconds);
  if (nanoseconds < 1e6) return with_digits(nanoseconds / 1e3, 5) + "us";
  return nanoseconds < 1e9 ? with_digits(nanoseconds / 1e6, 5) + "ms" : with_digits(nanoseconds / 1e9, 6) + "s";
}

std::string nvprof_bytes(double bytes) {
  if (bytes < 1024) return format("{:.0f}B", bytes);
  const char* prefix = "KMG";
  for (bytes /= 1024; bytes >= 1024 && prefix[1] != '\0'; ++prefix) bytes /= 1024;
  return format("{}{}B", with_digits(bytes, 5), *prefix);
}

}  // namespace wg::compat
