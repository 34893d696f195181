#include "analysis/advice/location.h"

#include <algorithm>
#include <map>

namespace wg::analysis {

Advice at_heaviest(Advice advice, const RuleInput& input, const std::function<double(const report::Site&)>& weight) {
  struct Weighed {
    double total = 0;
    double most = 0;
    const report::Site* heaviest = nullptr;
  };
  std::map<report::Place, Weighed> lines;
  for (const report::Site& site : input.sites) {
    const double its_weight = weight(site);
    if (!(its_weight > 0)) continue;
    Weighed& line = lines[site.place];
    line.total += its_weight;
    if (its_weight > line.most) line = {line.total, its_weight, &site};
  }
  const auto line = std::ranges::max_element(lines, {}, [](const auto& entry) { return entry.second.total; });
  if (line == lines.end()) return advice;
  advice.place = line->first;
  advice.instruction = instruction_text(*line->second.heaviest);
  return advice;
}

Advice at_kernel(Advice advice, const RuleInput& input) {
  advice.is_about_launch = true;
  // The functions that it calls have sites too, and mangled names hold the bare ones.
  const auto first = std::ranges::find_if(input.sites, [&](const report::Site& site) {
    return site.place.line != 0 && site.function.find(input.launch.kernel->name) != std::string::npos;
  });
  if (first != input.sites.end()) advice.place = first->place;
  return advice;
}

bool has_code(const RuleInput& input) {
  return std::ranges::any_of(input.sites, [](const report::Site& site) { return !site.instruction.empty(); });
}

std::string instruction_text(const report::Site& site) {
  return site.instruction.empty() ? format("at offset {:#x}", site.position) : site.instruction;
}

}  // namespace wg::analysis
