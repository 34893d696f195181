// The user's own options kept every launch out. A filter is blamed only if it removed some.
#include "analysis/causes/rules.h"
#include "base/containers.h"
#include "base/spelling.h"

namespace wg::analysis {
namespace {

using record::Tally;

std::vector<std::string> kernels_removed_by(Tally filter, const Diagnosis& diagnosis) {
  auto removals = diagnosis.about<evidence::FilteredOut>();
  std::erase_if(removals, [&](const auto& removal) { return removal.filter != filter; });
  return kernels_named_in(removals);
}

std::string as_given(std::initializer_list<const char*> options, const Diagnosis& diagnosis) {
  std::vector<std::string> words;
  for (const char* option : options) {
    if (diagnosis.run().settings.contains(option)) words.insert(words.end(), {option, diagnosis.setting(option)});
  }
  return words.empty() ? *options.begin() : diagnosis.shell_line(words);
}

std::string ranges_seen(const Diagnosis& diagnosis) {
  const auto names = base::transformed(diagnosis.report().activities("nvtx_range", 1000), &report::Activity::name);
  if (names.empty()) return "The program opened no NVTX range.";
  return format("Name a range that is open during the launches. The program's ranges: {}.",
                listed(base::nearest_first(diagnosis.setting("--nvtx-include"), names)));
}

}  // namespace

void rules::never_started(Diagnosis& diagnosis) {
  const uint64_t missed = diagnosis.total(Tally::launches_before_start);
  if (missed == 0 || diagnosis.total(Tally::launches_admitted) > 0) return;
  // A launch that a later filter removed came after the start.
  for (const Tally later : {Tally::launches_outside_window, Tally::launches_outside_range, Tally::launches_other_name,
                            Tally::launches_skipped, Tally::launches_past_count}) {
    if (diagnosis.total(later) > 0) return;
  }
  diagnosis.add(
      format("--profile-from-start off waits for cudaProfilerStart, and no launch followed such a call. {} "
             "went by, of {}.",
             counted(missed, "launch"), listed(kernels_removed_by(Tally::launches_before_start, diagnosis))),
      format("Call {} before the launches of interest, or leave the option out:",
             diagnosis.in_terms(
                 "cudaProfilerStart()",
                 {{Framework::python,
                   "torch.cuda.profiler.start(), cupy.cuda.profiler.start() or numba.cuda.profile_start()"}})),
      diagnosis.rerun(""));
}

void rules::filtered_out(Diagnosis& diagnosis) {
  if (diagnosis.total(Tally::launches_admitted) > 0) return;
  const auto removed = [&](Tally filter) { return diagnosis.total(filter) > 0; };
  const auto kernels_of = [&](Tally filter) {
    return base::nearest_first(diagnosis.setting("--kernel"), kernels_removed_by(filter, diagnosis));
  };
  const auto blame = [&](Tally filter, std::initializer_list<const char*> options, std::string fix,
                         std::string command = {}) {
    diagnosis.add(format("{} removed {}, of {}, and none was left.", as_given(options, diagnosis),
                         counted(diagnosis.total(filter), "launch"), listed(kernels_of(filter))),
                  std::move(fix), std::move(command));
  };
  // Launches meet the filters in the opposite order, so the first one here took the last of them.
  if (removed(Tally::launches_past_count)) {
    blame(Tally::launches_past_count, {"--launch-count"}, "Ask for at least one launch.");
  } else if (removed(Tally::launches_skipped)) {
    blame(Tally::launches_skipped, {"--launch-skip", "--launch-skip-before-match", "--kernel-id"},
          "Skip fewer. Each process counts its own launches, and only those that pass the other filters.");
  } else if (removed(Tally::launches_other_name)) {
    const auto kernels = kernels_of(Tally::launches_other_name);
    blame(Tally::launches_other_name, {"--kernel", "--kernel-id"},
          format("Give a bare function name, or regex:PATTERN for a part of one.{}",
                 kernels.empty() ? "" : " The nearest:"),
          kernels.empty() ? "" : diagnosis.rerun(diagnosis.shell_line({"-k", kernels.front()})));
  } else if (removed(Tally::launches_outside_range)) {
    blame(Tally::launches_outside_range, {"--nvtx-include", "--nvtx-exclude"}, ranges_seen(diagnosis));
  } else if (removed(Tally::launches_outside_window)) {
    blame(Tally::launches_outside_window, {"--delay", "--duration"},
          "Move or widen the window. It is counted in seconds from the program's start.");
  } else if (removed(Tally::launches_in_children)) {
    blame(Tally::launches_in_children, {"--target-processes", "--target-processes-filter"},
          diagnosis.setting("--target-processes-filter").empty()
              ? "The launches are in child processes: give it the value all."
              : "Name the file of the program that launches them, such as python3.12, or give regex:PATTERN.");
  }
}

}  // namespace wg::analysis
