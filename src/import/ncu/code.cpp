#include "import/ncu/code.h"

#include <sstream>

#include "base/containers.h"
#include "base/cuda_headers.h"
#include "binary/line_table.h"
#include "metrics/accesses.h"

namespace wg::import {
namespace {

using metrics::Operation;
using metrics::Space;

namespace module_field {
enum : uint32_t { id = 1, cubin = 4, sources = 8, functions = 9 };
}

// The values of memory_access_type. Atomics have others.
constexpr double load_access = 2;
constexpr double store_access = 4;

// A count, and what it would be at best. Later rows are the names of older releases.
struct AccessNames {
  Space space;
  std::string_view actual;
  std::string_view ideal;
};
constexpr AccessNames access_names[] = {
    {Space::global, "memory_l2_theoretical_sectors_global", "memory_l2_theoretical_sectors_global_ideal"},
    {Space::local, "memory_l2_theoretical_sectors_local"},
    {Space::shared, "memory_l1_wavefronts_shared", "memory_l1_wavefronts_shared_ideal"},
    {Space::global, "memory_l2_transactions_global", "memory_ideal_l2_transactions_global"},
    {Space::local, "memory_l2_transactions_local"},
    {Space::shared, "memory_shared_transactions", "memory_ideal_shared_transactions"},
};

// Codes and averages mean nothing once a line's instructions are added up.
bool adds_up(std::string_view name) {
  return !name.ends_with("_type") && !name.ends_with("_nway") && !name.starts_with("derived__avg");
}

MetricValues from_ncu_counters(const MetricValues& given) {
  const auto value = [&](std::string_view name) { return base::value_at(given, name); };
  MetricValues counts;
  for (const auto& [name, count] : given) {
    if (count == 0 || !adds_up(name)) continue;
    counts.emplace(name == "inst_executed"          ? metrics::warp_instructions
                   : name == "thread_inst_executed" ? metrics::thread_instructions
                                                    : name,
                   count);
  }
  const auto access = value("memory_access_type");
  if (access != load_access && access != store_access) return counts;
  for (const AccessNames& names : access_names) {
    if (const double actual = value(names.actual).value_or(0); actual > 0) {
      add_access(counts, names.space, access == load_access ? Operation::load : Operation::store,
                 value("inst_executed").value_or(0), actual, value(names.ideal));
    }
  }
  return counts;
}

}  // namespace

bool counts_instructions(std::string_view metric) {
  // The instances of these are indexed by something else, and those of a name with a dot by unit or by time.
  if (metric.starts_with("pmsampling:") || metric.find('.') != std::string_view::npos) return false;
  const metrics::HardwareUnit hardware = metrics::hardware_of(metric);
  return hardware != metrics::HardwareUnit::launch && hardware != metrics::HardwareUnit::profiler;
}

// With -lineinfo, a cubin maps its machine code both to the source and to the PTX that it holds.
class NcuCode::CubinLines {
 public:
  explicit CubinLines(const binary::ElfFile& cubin) : source_lines_(cubin), ptx_lines_(cubin, ".nv_debug_line_sass") {
    const binary::Section* ptx = cubin.section(".nv_debug_ptx_txt");
    std::istringstream text(std::string(ptx == nullptr ? "" : platform::text_of(ptx->content)));
    for (std::string line; std::getline(text, line, '\0');) ptx_.push_back(line);
  }

  void complete(report::Disassembly& code, std::string_view function, uint64_t offset) const {
    if (const auto source = source_lines_.find(function, offset)) {
      code.file = source->file;
      code.line = source->line;
      code.calls = source->calls;
    }
    const auto ptx = ptx_lines_.find(function, offset);
    if (!code.instruction.empty() || !ptx || ptx->line > ptx_.size()) return;
    if (const std::string& text = ptx_[ptx->line - 1]; text.ends_with(';')) code.instruction = text;
  }

 private:
  binary::LineTable source_lines_;
  binary::LineTable ptx_lines_;
  std::vector<std::string> ptx_;
};

NcuCode::~NcuCode() = default;

NcuCode::NcuCode(Sink& sink) : sink_(sink) {
  // Cubins wait on the disk: a framework's report holds hundreds of megabytes of them.
  scratch_.execute("CREATE TABLE cubin (module INTEGER PRIMARY KEY, bytes)");
}

void NcuCode::add_module(const Message& module) {
  const int64_t id = module.integer(module_field::id).value_or(0);
  for (const std::string_view bytes : module[module_field::functions].all(1)) {
    const Message function(bytes);
    functions_[id][function.integer(2).value_or(0)] = function.bytes(1);
  }
  for (const std::string_view bytes : module[module_field::sources].all(1)) {
    const Message file(bytes);
    if (!base::is_cuda_header(file.bytes(1)))
      sink_.writer().store_source(base::tidy_source_path(file.bytes(1)), file.bytes(2));
  }
  if (const std::string_view cubin = module.bytes(module_field::cubin); !cubin.empty()) {
    scratch_.insert("cubin", id, cubin);
    lines_module_.reset();
  }
}

const NcuCode::CubinLines* NcuCode::lines_of_module(int64_t module) {
  if (std::exchange(lines_module_, module) == module) return lines_.get();
  lines_.reset();
  report::Statement row = scratch_.prepare("SELECT bytes FROM cubin WHERE module = ?");
  if (!row.with(module).step()) return nullptr;
  const std::string cubin = row.text(0);
  try {
    lines_ = std::make_unique<CubinLines>(binary::ElfFile(platform::bytes_of(cubin)));
  } catch (const binary::Malformed&) {
    sink_.note_left_out(evidence::LeftOut::line_table, 1);
  }
  return lines_.get();
}

MetricValues NcuCode::add_sites(Id launch, const NcuInstructions& instructions) {
  std::map<uint64_t, std::string>& functions = functions_[instructions.module];
  if (instructions.entry) functions.try_emplace(*instructions.entry, instructions.kernel);
  MetricValues sums;
  for (const auto& [address, given] : instructions.counts) {
    const auto next_function = functions.upper_bound(address);
    if (next_function == functions.begin()) continue;
    const auto& [start, function] = *std::prev(next_function);
    const auto listed = instructions.code.find(address);
    report::Disassembly code = listed == instructions.code.end() ? report::Disassembly() : listed->second;
    if (const CubinLines* lines = lines_of_module(instructions.module))
      lines->complete(code, function, address - start);
    const MetricValues counts = from_ncu_counters(given);
    sink_.add_site(launch, function, address - start, code, counts);
    for (const auto& [name, value] : counts) sums[name] += value;
  }
  return sums;
}

}  // namespace wg::import
