// A warp's lanes ask one bank of shared memory for different words, so the access is repeated for each.
#include "analysis/advice/shared_layout.h"
#include "analysis/advice/waste.h"
#include "analysis/wording.h"
#include "base/format.h"

namespace wg::analysis {
namespace {

std::optional<Work> wavefronts_in(const report::Metrics& metrics, const metrics::AccessMetrics& names) {
  const auto wavefronts = value_in(metrics, names.transactions);
  const auto conflicts = value_in(metrics, names.conflicts);
  if (!wavefronts || !conflicts || wavefronts->number <= conflicts->number) return std::nullopt;
  return Work{
      .actual = wavefronts->number, .ideal = wavefronts->number - conflicts->number, .origin = wavefronts->origin};
}

// A GPU also counts waits for other traffic in L1 as conflicts, so a small excess proves nothing.
bool is_conflicting(const Work& work) { return work.actual >= 1.5 * work.ideal; }
// The simulator counts nothing but conflicts.
bool has_any_conflict(const Work& work) {
  return work.origin == report::Origin::measured ? is_conflicting(work) : work.excess() > 0;
}

std::string conflict_text(Operation operation, const Work& work) {
  if (!is_conflicting(work))
    return format("shared {}s have {}", noun_for(operation),
                  counted(static_cast<uint64_t>(work.excess()), "bank conflict"));
  const std::string ways = format("{:.2g}", work.actual / work.ideal);
  const bool begins_with_vowel = ways.starts_with('8') || ways == "11" || ways == "18";
  return format("each shared {} has {} {}-way bank conflict", noun_for(operation), begins_with_vowel ? "an" : "a",
                ways);
}

}  // namespace

std::vector<Advice> bank_conflicts(const RuleInput& input) {
  const double global_wavefronts = transactions_in(input.totals, Space::global) / sectors_per_wavefront;
  const WasteModel model{
      Space::shared,
      wavefronts_in,
      input.ignores_gain ? has_any_conflict : is_conflicting,
      {{metrics::l1_data_utilization, global_wavefronts}, {metrics::memory_throughput, global_wavefronts}}};
  auto waste = find_waste(input, model, conflict_text);
  if (!waste) return {};
  Advice& advice = waste->advice;
  advice.fix = layout_fix(input, Framework::none);
  advice.in_python = {
      {Framework::triton,
       "Triton lays out shared memory itself. Try other block sizes, or avoid tl.trans and other changes of layout."},
      {Framework::numba, layout_fix(input, Framework::numba)}};
  return if_worthwhile(input, advice, waste->gain);
}

bool can_rule_out_bank_conflicts(const RuleInput& input) {
  return can_rule_out_waste(input, {Space::shared, wavefronts_in, is_conflicting});
}

}  // namespace wg::analysis
