// Something happened in the program that the report lacks.
#include <algorithm>

#include "analysis/causes/rules.h"

namespace wg::analysis {
namespace {

using record::Tally;

// Launches that were let in and not rejected, and yet never arrived or never finished.
uint64_t unfinished_launches(const Diagnosis& diagnosis) {
  const uint64_t admitted = diagnosis.total(Tally::launches_admitted);
  const uint64_t accepted = admitted - std::min(admitted, diagnosis.total(Tally::launches_rejected));
  return std::max(accepted, diagnosis.launches().launches) - diagnosis.launches().completed;
}

// A daemon that never used the GPU is no loss, unless there is nothing else to explain an empty report. One that was
// just creating its record file has left that unreadable.
std::vector<std::string> users_still_running(const Diagnosis& diagnosis) {
  const bool suspects_all = diagnosis.is_empty_and_unexplained() || diagnosis.saw<evidence::RecordsDamaged>();
  std::vector<std::string> names;
  for (const auto& running : diagnosis.about<evidence::StillRunning>()) {
    const auto launched = [&](const auto& entry) {
      return entry.second.pid == running.pid && entry.second.tallies.contains(name_of(Tally::launches_attempted));
    };
    if (suspects_all || std::ranges::any_of(diagnosis.report().processes(), launched)) {
      names.push_back(running.name);
    }
  }
  return names;
}

}  // namespace

void rules::records_lost(Diagnosis& diagnosis) {
  const std::string record_less = "Record less, with -k, --launch-count or --duration.";
  if (diagnosis.run().start_ns && !diagnosis.run().exit_status) {
    diagnosis.add(
        "The run has no end: warpglass was killed, or is still running. The report holds what was recorded so far.",
        format("For a whole report, let the run finish. Ctrl-C and {} stop the program and still leave a report.",
               diagnosis.words().request_to_end));
  }
  if (const uint64_t count = diagnosis.total(Tally::records_unwritten)) {
    diagnosis.add(format("{} could not be written: the temporary folder was full, or a limit on file size was reached.",
                         counted(count, "record")),
                  format("Set {} to a folder with more room. {}", diagnosis.words().temporary_path, record_less));
  }
  if (const uint64_t count = diagnosis.total(Tally::records_dropped)) {
    diagnosis.add(format("CUPTI dropped {} for lack of buffer space.", counted(count, "record")), record_less);
  }
  if (const size_t count = diagnosis.about<evidence::RecordsDamaged>().size();
      count > diagnosis.about<evidence::StillRunning>().size()) {
    diagnosis.add(format("{} could be read only in part.", counted(count, "record file")),
                  "Check that the disk has room and that the files were copied whole, or profile the program again.");
  }
  if (const std::string names = listed(users_still_running(diagnosis)); !names.empty()) {
    diagnosis.add(
        format("The program ended while {} still ran in the background, so what came later is missing.", names),
        format("Wait for background processes before the program ends: {}.",
               diagnosis.on_windows() ? "in a script, with start /wait or Start-Process -Wait"
                                      : "in a shell script, with wait"));
  }
  if (const std::string cut_short = launches_cut_short(diagnosis);
      !cut_short.empty() && !diagnosis.has("time-limit") && !diagnosis.has("program-died")) {
    diagnosis.add("A process ended in the middle of a launch." + cut_short, "For exact figures, let it finish.");
  }
  // A fault, a death or a loss above leaves launches unfinished too.
  if (diagnosis.has(Effect::fails) || diagnosis.has(Effect::loses)) return;
  const std::string synchronise = format(
      "Call {} before each process ends.",
      diagnosis.in_terms("cudaDeviceSynchronize()",
                         {{Framework::pytorch, "torch.cuda.synchronize()"}, {Framework::numba, "cuda.synchronize()"}}));
  if (const uint64_t count = unfinished_launches(diagnosis)) {
    diagnosis.add(
        format("{} had not finished, or had not been recorded, when the program ended.", counted(count, "launch")),
        synchronise);
  } else if (const uint64_t untimed = diagnosis.total(Tally::records_untimed)) {
    diagnosis.add(format("{} arrived without times.", counted(untimed, "record")), synchronise);
  }
}

}  // namespace wg::analysis
