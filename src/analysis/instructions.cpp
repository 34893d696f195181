#include "analysis/instructions.h"

#include <algorithm>

#include "analysis/verdict.h"

namespace wg::analysis {

std::string_view mnemonic_of(std::string_view instruction) {
  while (true) {
    instruction.remove_prefix(std::min(instruction.find_first_not_of(" \t"), instruction.size()));
    const std::string_view word = instruction.substr(0, instruction.find_first_of(" \t;"));
    if (!word.starts_with('@')) return word;
    instruction.remove_prefix(word.size());
  }
}

std::string opcode_of(std::string_view instruction) {
  const std::string_view mnemonic = mnemonic_of(instruction);
  std::string opcode(mnemonic.substr(0, mnemonic.find('.')));
  if (opcode != "ld" && opcode != "st" && opcode != "atom" && opcode != "red") return opcode;
  for (const char* space : {".global", ".shared", ".local", ".const", ".param"}) {
    if (mnemonic.find(space) != std::string_view::npos) return opcode + space;
  }
  return opcode;
}

uint32_t access_bytes_of(std::string_view instruction) {
  if (instruction.empty()) return 0;
  const std::string mnemonic = std::string(mnemonic_of(instruction)) + '.';
  const auto has = [&](std::string_view part) { return mnemonic.find(part) != std::string::npos; };
  if (has("matrix.") || has("wmma.") || has("cp.async.") || has("LDSM.") || has("STSM.")) return 16;
  const uint32_t element = has("128.") ? 16 : has("64.") ? 8 : has("16.") ? 2 : has("8.") && !has(".v8.") ? 1 : 4;
  return element * (has(".v8.") ? 8 : has(".v4.") ? 4 : has(".v2.") ? 2 : 1);
}

std::optional<Stall> main_stall_in(const report::Metrics& metrics) {
  double cycles = 1;  // That in which the warp issues.
  std::optional<Stall> longest;
  for (const metrics::MetricInfo& metric : metrics::catalogue()) {
    if (!is_stall(metric)) continue;
    const double waited = count_in(metrics, metric.name);
    cycles += waited;
    if (metric.name != metrics::stall_not_selected && waited > (longest ? longest->share : 0))
      longest = {&metric, waited};
  }
  if (longest) longest->share /= std::max(cycles, count_in(metrics, metrics::cycles_per_issue));
  return longest;
}

}  // namespace wg::analysis
