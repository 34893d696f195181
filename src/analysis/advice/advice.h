// Advice rules for a launch. To add one, write it in this folder, declare it below and list it in advice.cpp, with a
// test of whether a launch has the counters that it reads. Then give it a section in docs/advice.md, and a bad and a
// fixed kernel in examples/kernel_advice.cu.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/framework_terms.h"
#include "analysis/occupancy.h"
#include "analysis/verdict.h"

namespace wg::analysis {

struct Advice {
  std::string id;           // Filled in from its rule.
  report::Place place;      // Empty without line information.
  std::string instruction;  // Empty if only the launch's totals are known.
  std::string message;
  std::string fix;                 // For CUDA C++, until it is put in other terms.
  std::vector<Wording> in_python;  // For a kernel that the user wrote, or for the whole program.
  // For a framework's own kernel: what to change in the line that launches it. Without one, the advice is dropped.
  std::vector<Wording> for_caller;
  report::Origin origin;                    // Of the counts in the message.
  std::vector<report::Place> other_places;  // That the same fix is for.
  double speedup;                           // An upper bound, for all the places together. Always an estimate.
  double likely_speedup;                    // Never shown.
  double time_covered = 1;       // What the speedup is of, in durations of the launch: it may include those before.
  bool is_about_launch = false;  // And not about an instruction. Its place is the kernel's first line.

  bool is_located() const { return is_about_launch || place.line != 0 || !instruction.empty(); }
  void put_in_terms_of(Framework framework) { fix = wording_for(framework, in_python).value_or(fix); }
};

// What rules find, whatever fixing it would gain.
struct Presence {
  std::vector<std::string> found;    // Each with its place, its evidence and its id.
  std::vector<std::string> absent;   // Ids.
  std::vector<std::string> unknown;  // Ids that the report has too little to rule out.
};

// What rules see of a launch.
struct RuleInput {
  const report::Report& report;
  const report::Launch& launch;
  const report::Metrics& totals;
  const std::vector<Load>& loads;  // The busiest first. None in a trace.
  // Its counts for each instruction or, if it has none, those of another launch of the kernel.
  std::span<const report::Site> sites;
  bool sites_are_borrowed;
  // Whether a fault counts even where fixing it would gain nothing, as for `check --forbid`.
  bool ignores_gain = false;
  gpu::Gpu gpu = gpu_of(launch);

  double count(std::string_view metric) const { return count_in(totals, metric); }
  double busiest_percent() const { return loads.empty() ? 0 : loads.front().percent.number; }
  // Of its counts of memory requests.
  report::Origin origin_of_counts() const;
};

using FindAdvice = std::vector<Advice>(const RuleInput& input);
// Whether the launch has what a rule reads, so that its silence means that the fault is absent.
using CanRuleOut = bool(const RuleInput& input);

// Two lines for each file of rules in this folder.
FindAdvice uncoalesced_global, misaligned_global;
CanRuleOut can_rule_out_global_waste;
FindAdvice bank_conflicts;
CanRuleOut can_rule_out_bank_conflicts;
FindAdvice local_memory, contended_atomics;
CanRuleOut can_rule_out_local_memory, can_rule_out_contended_atomics;
FindAdvice contended_stores;
CanRuleOut can_rule_out_contended_stores;
FindAdvice host_memory;
CanRuleOut can_rule_out_host_memory;
FindAdvice repeated_store, unfused_kernels;
CanRuleOut can_rule_out_repeated_store, can_rule_out_unfused_kernels;
FindAdvice divergence, double_precision;
CanRuleOut can_rule_out_divergence, can_rule_out_double_precision;
FindAdvice block_size, low_occupancy, too_few_blocks, ragged_wave;
CanRuleOut can_rule_out_shape_faults, can_rule_out_low_occupancy;
FindAdvice no_reuse, few_results, idle_tensor_cores;
CanRuleOut can_rule_out_reuse_faults, can_rule_out_idle_tensor_cores;
FindAdvice narrow_loads, exposed_loads;
CanRuleOut can_rule_out_narrow_loads, can_rule_out_exposed_loads;
FindAdvice main_stall;
CanRuleOut can_rule_out_main_stall;

struct AdviceRule {
  enum Kind {
    fault,
    shape,        // Of the launch. It needs no counters.
    step,         // Of the ladder of optimisations. Only the first that applies is given, once no large fault is left.
    last_resort,  // Worth naming only once nothing else is, but for a small fault of shape.
  };

  std::string_view id;
  FindAdvice* find;
  CanRuleOut* can_rule_out;
  Kind kind = fault;

  std::vector<Advice> advice_for(const RuleInput& input) const;
};

std::span<const AdviceRule> advice_rules();

// What the rules say that would gain enough, the largest gain first.
std::vector<Advice> advice_for(const RuleInput& input);

// Leaves what the program's author can act on, in the terms that they write in. Advice on a framework's own kernel
// moves to the line that launched it.
void address_to(const Caller& caller, std::vector<Advice>& advice);

}  // namespace wg::analysis
