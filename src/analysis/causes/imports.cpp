// Another profiler's file is damaged, has no kernels, or holds something that the report cannot or that cannot be.
#include "analysis/causes/rules.h"

namespace wg::analysis {
namespace {

using evidence::LeftOut;

struct LeftOutWording {
  LeftOut kind;
  const char* message;  // {} is a count.
  const char* fix;
};

constexpr LeftOutWording kinds_left_out[] = {
    {LeftOut::graphs, "Graphs were traced as wholes ({} launches), so their kernels are not in the file.",
     "Record again with nsys profile --cuda-graph-trace=node, or with warpglass trace."},
    {LeftOut::ranges, "Results for whole ranges of launches ({}) are left out.",
     "Record again with --replay-mode kernel or application."},
    {LeftOut::nvprof_counters,
     "nvprof's metric and event values ({}) are left out: the file has only numbers for their names, which differ by "
     "GPU.",
     "Times, and any counts for each instruction, are all here. Only nvprof itself can name the rest."},
    {LeftOut::line_table, "A module's line information cannot be read, so its counts have no source lines.",
     "Profile the program again."},
    {LeftOut::page_faults, "Records of page faults ({}) are left out. The migrations that they caused are here.",
     "To see the faults too, open the file that nsys export --type sqlite writes."},
    {LeftOut::bad_events, "Events that are too far from valid JSON to be read ({}) are left out.",
     "The profiler wrote them so. If a launch is missing, keep quotes out of the names of ranges and record again."},
    {LeftOut::single_launches,
     "The file sums launches up ({}). The totals, the shortest and the longest are its own; each other launch has "
     "their mean, and counters are means too.",
     "For each launch by itself, record again with nvprof --print-gpu-trace, or without ncu's --print-summary."},
};

std::string contents_besides_kernels(const report::Report& report) {
  std::vector<std::string> parts;
  for (const auto& [kind, noun] :
       {std::pair("api_call", "API call"), {"transfer", "transfer"}, {"nvtx_range", "range"}}) {
    uint64_t count = 0;
    for (const report::Activity& activity : report.activities(kind, INT32_MAX)) count += activity.count;
    if (count > 0) parts.push_back(counted(count, noun));
  }
  return parts.empty() ? "nor any other CUDA activity" : "only " + listed(parts);
}

}  // namespace

void rules::file_damaged(Diagnosis& diagnosis) {
  const auto damage = diagnosis.first<evidence::FileDamaged>();
  if (!damage) return;
  diagnosis.add(format("Only part of the file could be read: {}.", damage->problem),
                "Copy it again from where it was made. If the profiler was stopped while it wrote, record again.");
}

void rules::import_empty(Diagnosis& diagnosis) {
  const auto source = diagnosis.first<evidence::Imported>();
  if (!source || diagnosis.launches().launches > 0 || !diagnosis.is_empty_and_unexplained()) return;
  const std::string tool = source->tool;
  std::string message =
      format("This file from {} holds no kernel, {}.", tool, contents_besides_kernels(diagnosis.report()));
  message += first_failure(diagnosis);
  for (const auto& note : diagnosis.about<evidence::ImportMessage>()) {
    message += format(" {} says: \"{}\"", tool, note.text);
  }
  diagnosis.add(message, "Profile the program here, to see why:", diagnosis.rerun(""));
}

void rules::import_partial(Diagnosis& diagnosis) {
  const auto notes = diagnosis.about<evidence::ImportPartial>();
  for (const LeftOutWording& left_out : kinds_left_out) {
    const auto note = std::ranges::find(notes, left_out.kind, &evidence::ImportPartial::kind);
    if (note == notes.end()) continue;
    diagnosis.add(wg::format(fmt::runtime(left_out.message), note->count), left_out.fix);
  }
}

void rules::impossible_times(Diagnosis& diagnosis) {
  const std::string fix =
      "The fault is in the trace, not in the program: the profiler lost or mixed up timestamps. Record again, perhaps "
      "a shorter stretch or with a newer CUDA.";
  for (const auto& missing : diagnosis.about<evidence::TimesMissing>()) {
    diagnosis.add(format("The trace has no usable time for {}, the first of {}. The totals leave such launches out.",
                         counted(missing.launches, "launch"), bare_name(missing.kernel)),
                  fix);
  }
  for (const auto& overlap : diagnosis.about<evidence::TimesOverlap>()) {
    diagnosis.add(
        format("The trace gives {} {:.1f} ms, so that it outlasts {} in its own stream, which cannot happen.{} "
               "Totals and shares that include such a time are wrong.",
               bare_name(overlap.kernel), static_cast<double>(overlap.duration_ns) / 1e6,
               counted(overlap.outlasted, "later launch"),
               overlap.launches > 1 ? format(" {} are like that.", counted(overlap.launches, "launch")) : ""),
        fix);
  }
}

}  // namespace wg::analysis
