#include "analysis/causes/diagnosis.h"

#include <algorithm>

#include "analysis/rerun.h"
#include "analysis/wording.h"
#include "base/format.h"

namespace wg::analysis {
namespace {

constexpr size_t most_evidence_of_a_topic = 1000;
// What a query of a stream or an event returns while work is pending, in both APIs. It is no failure.
constexpr int64_t not_ready = 600;

}  // namespace

Diagnosis::Diagnosis(const report::Report& report)
    : report_(report), evidence_(report.evidence(most_evidence_of_a_topic)) {
  for (const report::KernelTotals& kernel : report.kernel_totals()) launches_ += kernel;
  for (; row_ != std::end(rules::table); ++row_) row_->rule(*this);
}

Framework Diagnosis::framework() const {
  if (!framework_) framework_ = main_framework(report_);
  return *framework_;
}

std::string Diagnosis::in_terms(std::string usual, const std::vector<Wording>& in_python) const {
  return wording_for(framework(), in_python).value_or(std::move(usual));
}

Cause& Diagnosis::add(std::string message, std::string fix, std::string command, std::optional<Effect> effect) {
  return causes_.emplace_back(
      Cause{CauseId(*row_), std::move(message), std::move(fix), std::move(command), effect.value_or(row_->effect)});
}

uint64_t Diagnosis::total(record::Tally tally) const { return report_.total(tally); }

std::string Diagnosis::first_failed_call() const {
  for (const report::Failure& failure : report_.failures()) {
    if (failure.result == not_ready) continue;
    return format("{} returned {}", failure.name, error_text(failure.api, failure.result));
  }
  return {};
}

std::string Diagnosis::last_calls() const {
  std::vector<std::string> calls;
  for (const auto& [id, process] : report_.processes()) {
    if (!process.last_call.empty()) calls.push_back(process.last_call);
  }
  return listed(calls);
}

std::string Diagnosis::rerun(std::string_view options) const {
  return format("{} {}{}{}", warpglass_for(run(), run().mode == record::RunMode::trace ? "trace" : ""), options,
                options.empty() ? "" : " ", run().command.empty() ? "PROGRAM" : run().command);
}

bool Diagnosis::has(Effect effect) const { return std::ranges::count(causes_, effect, &Cause::effect) > 0; }
bool Diagnosis::has(CauseTrait trait) const {
  return std::ranges::any_of(causes_, [&](const Cause& cause) { return cause.has(trait); });
}
bool Diagnosis::has(CauseId id) const { return std::ranges::count(causes_, id, &Cause::id) > 0; }

bool Diagnosis::is_empty_and_unexplained() const {
  return launches_.completed == 0 && !has(Effect::excludes) && !has(Effect::fails) && !has(Effect::loses);
}

}  // namespace wg::analysis
