// Why a profile is empty, partial or misleading, worked out from what the report holds and nothing else.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/causes/cause.h"
#include "analysis/framework_terms.h"
#include "record/evidence/topic.h"
#include "record/layout.h"
#include "report/report.h"

namespace wg::analysis {

// Evidence of one topic, and the process that left it: null for what warpglass saw from outside.
template <class Topic>
struct Seen : Topic {
  const report::Process* process;
};

class Diagnosis {
 public:
  // Runs the rules that cause.h lists.
  explicit Diagnosis(const report::Report& report);

  const std::vector<Cause>& causes() const { return causes_; }  // The root cause first.
  bool is_complete() const { return !has(Effect::loses); }
  bool is_failure() const { return launches_.completed == 0 || has(Effect::fails); }

  // The rest is for rules.
  const report::Report& report() const { return report_; }
  const report::Run& run() const { return report_.run(); }
  const report::LaunchTotals& launches() const { return launches_; }
  uint64_t total(record::Tally tally) const;                                        // Over all processes.
  std::string setting(std::string_view name) const { return run().setting(name); }  // Empty if it was not given.
  std::string first_failed_call() const;              // "cudaMalloc returned error 2 (...)", or empty.
  std::string last_calls() const;                     // The last CUDA call of each process, or empty.
  std::string rerun(std::string_view options) const;  // "warpglass OPTIONS PROGRAM ARGUMENTS"
  Framework framework() const;                        // The program's main one.
  // A fix, or a part of one, as it is worded for CUDA C++ or for the program's framework.
  std::string in_terms(std::string usual, const std::vector<Wording>& in_python) const;
  // Of the run's system, whichever one this is.
  bool on_windows() const { return run().is_on_windows(); }
  const platform::SystemWords& words() const { return platform::words_of(run().system()); }
  std::string shell_line(const std::vector<std::string>& words) const { return run().shell_line(words); }

  // In order of time; the first thousand.
  template <class Topic>
  std::vector<Seen<Topic>> about() const {
    std::vector<Seen<Topic>> found;
    for (const report::Evidence& item : evidence_) {
      if (item.topic == Topic::topic) found.push_back({evidence::from_facts<Topic>(item.facts), item.process});
    }
    return found;
  }
  template <class Topic>
  std::optional<Seen<Topic>> first() const {
    return saw<Topic>() ? std::optional(about<Topic>().front()) : std::nullopt;
  }
  template <class Topic>
  bool saw() const {
    return std::ranges::count(evidence_, Topic::topic, &report::Evidence::topic) > 0;
  }

  bool has(Effect effect) const;
  bool has(CauseTrait trait) const;
  bool has(CauseId id) const;
  // No launch completed, and no cause so far says why. Rules for mere consequences start with this test.
  bool is_empty_and_unexplained() const;

  CauseId running_rule() const { return CauseId(*row_); }
  // A cause with the id and, unless one is given, the effect of the row whose rule is running.
  Cause& add(std::string message, std::string fix, std::string command = {}, std::optional<Effect> effect = {});

 private:
  const report::Report& report_;
  report::LaunchTotals launches_;
  std::vector<report::Evidence> evidence_;
  std::vector<Cause> causes_;
  mutable std::optional<Framework> framework_;
  const rules::Row* row_ = std::begin(rules::table);
};

}  // namespace wg::analysis
