// In a joined report, the other rules see how only the first run ended.
#include <charconv>
#include <set>

#include "analysis/causes/rules.h"
#include "analysis/wording.h"

namespace wg::analysis {

void other_ranks_died(Diagnosis& diagnosis) {
  std::vector<std::string> ended_early;
  for (const auto& [id, run] : diagnosis.report().runs()) {
    if (&run == &diagnosis.run()) continue;
    if (!run.signal.empty()) ended_early.push_back(format("{} ({})", run.label(), run.signal));
    if (run.start && !run.exit_status) ended_early.push_back(format("{} (warpglass was killed)", run.label()));
  }
  if (ended_early.empty()) return;
  diagnosis.add({"program-died", Effect::loses, format("The run ended early on {}.", listed(ended_early)),
                 "Show that rank's own report to see how far it got."});
}

void ranks_missing(Diagnosis& diagnosis) {
  const auto& runs = diagnosis.report().runs();
  const std::string size = diagnosis.setting("ranks");
  uint64_t expected = 0;
  std::from_chars(size.data(), size.data() + size.size(), expected);
  std::set<std::optional<int64_t>> ranks;
  for (const auto& [id, run] : runs) ranks.insert(run.rank);
  if (runs.size() < 2 || ranks.size() >= expected) return;
  diagnosis.add({"ranks-missing", Effect::degrades,
                 format("The job had {}, and this report joins {} of them.", counted(expected, "rank"), ranks.size()),
                 "For the whole job's figures, merge the reports of all its ranks."});
}

}  // namespace wg::analysis
