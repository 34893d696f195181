#include "analysis/advice/advice.h"

#include <algorithm>
#include <utility>

#include "base/cuda_headers.h"

namespace wg::analysis {
namespace {

// Fixing a fault that gains so much changes what the next step is.
constexpr double overriding_speedup = 2;

}  // namespace

report::Origin RuleInput::origin_of_counts() const {
  if (const auto sectors = value_in(totals, metrics::global_load_sectors)) return sectors->origin;
  return loads.empty() ? report::Origin::measured : loads.front().percent.origin;
}

std::span<const AdviceRule> advice_rules() {
  using enum AdviceRule::Kind;
  static constexpr AdviceRule rules[] = {
      {"uncoalesced-global", uncoalesced_global, can_rule_out_global_waste},
      {"misaligned-global", misaligned_global, can_rule_out_global_waste},
      {"bank-conflicts", bank_conflicts, can_rule_out_bank_conflicts},
      {"local-memory", local_memory, can_rule_out_local_memory},
      {"contended-atomics", contended_atomics, can_rule_out_contended_atomics},
      {"contended-stores", contended_stores, can_rule_out_contended_stores},
      {"host-memory", host_memory, can_rule_out_host_memory},
      {"repeated-store", repeated_store, can_rule_out_repeated_store},
      {"unfused-kernels", unfused_kernels, can_rule_out_unfused_kernels},
      {"divergence", divergence, can_rule_out_divergence},
      {"double-precision", double_precision, can_rule_out_double_precision},
      {"block-size", block_size, can_rule_out_shape_faults, shape},
      {"low-occupancy", low_occupancy, can_rule_out_low_occupancy, shape},
      {"too-few-blocks", too_few_blocks, can_rule_out_shape_faults, shape},
      {"ragged-wave", ragged_wave, can_rule_out_shape_faults, shape},
      {"no-reuse", no_reuse, can_rule_out_reuse_faults, step},
      {"few-results", few_results, can_rule_out_reuse_faults, step},
      {"narrow-loads", narrow_loads, can_rule_out_narrow_loads, step},
      {"exposed-loads", exposed_loads, can_rule_out_exposed_loads, step},
      // One asks for a rewrite, and the other names only a symptom.
      {"idle-tensor-cores", idle_tensor_cores, can_rule_out_idle_tensor_cores, last_resort},
      {"main-stall", main_stall, can_rule_out_main_stall, last_resort},
  };
  return rules;
}

std::vector<Advice> AdviceRule::advice_for(const RuleInput& input) const {
  std::vector<Advice> advice = find(input);
  for (Advice& item : advice) item.id = id;
  return advice;
}

std::vector<Advice> advice_for(const RuleInput& input) {
  using enum AdviceRule::Kind;
  std::vector<Advice> advice;
  bool has_next_step = false, has_other = false;
  for (const AdviceRule& rule : advice_rules()) {
    if (input.loads.empty() && rule.kind != shape) continue;
    if ((rule.kind == step && has_next_step) || (rule.kind == last_resort && has_other)) continue;
    for (Advice& item : rule.advice_for(input)) {
      has_next_step |= rule.kind == step || (rule.kind == fault && item.likely_speedup >= overriding_speedup);
      has_other |= rule.kind != shape || item.speedup > overriding_speedup;
      advice.push_back(std::move(item));
    }
  }
  std::ranges::stable_sort(advice, std::greater(), &Advice::speedup);
  return advice;
}

void address_to(const Caller& caller, std::vector<Advice>& advice) {
  // A template's author chooses its launches and its algorithm. The user's are only the functions that it calls.
  std::erase_if(advice, [&](const Advice& item) {
    const bool is_in_own_code = item.place.line != 0 && !base::is_library_source(item.place.file);
    if (caller.is_built_in) return caller.author == Author::library;
    if (caller.author == Author::headers) return item.is_about_launch || !is_in_own_code;
    return caller.author == Author::library && !is_in_own_code;
  });
  if (!caller.is_built_in) {
    for (Advice& item : advice) item.put_in_terms_of(caller.framework);
    return;
  }
  for (Advice& item : std::exchange(advice, {})) {
    auto fix = wording_for(caller.framework, item.for_caller);
    if (!fix || fix->empty()) continue;
    item.fix = std::move(*fix);
    item.place = caller.place;
    item.other_places.clear();
    item.instruction.clear();
    item.is_about_launch = true;
    advice.push_back(std::move(item));
  }
}

}  // namespace wg::analysis
