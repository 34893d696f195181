// An empty report, though nothing is known to have gone wrong.
#include <algorithm>

#include "analysis/causes/rules.h"
#include "analysis/framework_terms.h"
#include "base/text.h"
#include "platform/ending.h"

namespace wg::analysis {
namespace {

// Programs that ask a service to do the work, which then does not descend from them.
constexpr std::string_view clients[] = {"docker", "podman", "nerdctl", "kubectl", "ssh",
                                        "srun",   "sbatch", "qsub",    "bsub",    "wsl"};

uint64_t cuda_calls(const Diagnosis& diagnosis) {
  uint64_t calls = 0;
  for (const auto& [id, process] : diagnosis.report().processes()) calls += process.api_calls;
  return calls;
}

bool no_launch_was_tried(const Diagnosis& diagnosis) {
  return diagnosis.total(record::Tally::launches_attempted) == 0 && diagnosis.launches().launches == 0;
}

std::string ending_of(const report::Run& run) {
  const int64_t status = run.exit_status.value_or(0);
  if (status == 0) return "ended";
  const std::string ending = run.is_on_windows() ? "" : platform::ending_in_status(status);
  return format("ended with status {}{}", status, ending.empty() ? "" : format(" (a shell's report of {})", ending));
}

std::string stage_reached(const Diagnosis& diagnosis) {
  const std::string last_calls = diagnosis.last_calls();
  if (last_calls.empty()) return "with no CUDA call recorded";
  return format("after {}, the last being {}", counted(cuda_calls(diagnosis), "CUDA call"), last_calls);
}

bool uses_pytorch(const Diagnosis& diagnosis) {
  return std::ranges::any_of(diagnosis.about<evidence::CudaCode>(),
                             [](const auto& seen) { return base::contains(file_name(seen.file), "torch_cuda"); });
}

}  // namespace

void rules::program_unreadable(Diagnosis& diagnosis) {
  const auto seen = diagnosis.first<evidence::ProgramUnreadable>();
  if (!seen || !diagnosis.is_empty_and_unexplained()) return;
  diagnosis.add(format("{} could not be searched for CUDA code ({}), so what follows may not be the whole reason.",
                       seen->file, seen->reason),
                "Make the file readable, or profile a build that has not been packed or damaged.");
}

void rules::no_cuda_code(Diagnosis& diagnosis) {
  if (!diagnosis.is_empty_and_unexplained() || !no_launch_was_tried(diagnosis)) return;
  const report::Run& run = diagnosis.run();
  // On a GPU, the driver loads the collector, so any record at all shows that CUDA was used.
  const bool used_driver = run.backend == record::Backend::gpu && !diagnosis.report().processes().empty();
  const bool holds_code = diagnosis.saw<evidence::KernelFound>() || diagnosis.saw<evidence::CudaCode>();
  if (used_driver || holds_code || cuda_calls(diagnosis) > 0) return;

  Cause& cause = diagnosis.add(
      format("{} {}, and nothing in the run loaded CUDA code.", run.program, ending_of(run)),
      "Check that this is the right program, and that " +
          diagnosis.in_terms("it was built with CUDA.", {{Framework::python, "its framework is a build for CUDA."}}));
  std::string name = file_name(run.program);
  if (run.is_on_windows()) name = base::replaced(base::lower_case(name), ".exe", "");
  if (std::ranges::count(clients, name) > 0) {
    cause.message += format(" {} starts its work elsewhere, where warpglass cannot follow.", name);
    cause.fix =
        format("Install warpglass where the work runs, and put it after {0}, as in: {0} ... warpglass ./app", name);
  } else if (diagnosis.saw<evidence::UsesOpenCl>()) {
    cause.message += " It uses OpenCL.";
    cause.fix = "warpglass profiles only CUDA: use an OpenCL profiler, or the program's CUDA build.";
  }
}

void rules::no_launch(Diagnosis& diagnosis) {
  if (!diagnosis.is_empty_and_unexplained() || !no_launch_was_tried(diagnosis)) return;
  const auto kernels = kernels_named_in(diagnosis.about<evidence::KernelFound>());
  const std::string failure = first_failure(diagnosis);
  std::string message = format("The program launched no kernel. It {} {}.{}", ending_of(diagnosis.run()),
                               stage_reached(diagnosis), failure);
  // A framework's libraries hold thousands of kernels that the script never meant to use.
  const bool is_python = diagnosis.framework() != Framework::none;
  if (!kernels.empty() && !is_python) message += format(" It holds {}.", listed(kernels));
  if (const auto allocation = failed_allocation(diagnosis)) {
    diagnosis.add(format("{} {}", message, allocation->message), allocation->fix, allocation->command);
  } else if (failure.empty() && diagnosis.run().exit_status == 0 && uses_pytorch(diagnosis)) {
    diagnosis.add(message,
                  "PyTorch computes on the CPU unless told: move the model and its tensors with .to(\"cuda\").");
  } else if (is_python && failure.empty()) {
    diagnosis.add(message, diagnosis.run().exit_status.value_or(0) != 0
                               ? "Fix the exception that ended it first."
                               : "Check that its tensors or arrays are on the GPU, and that it computes with them.");
  } else {
    diagnosis.add(message, failure.empty() ? "Check its arguments and input: it takes a path that reaches no launch."
                                           : "Fix that failure first.");
  }
}

void rules::unknown(Diagnosis& diagnosis) {
  if (!diagnosis.is_empty_and_unexplained()) return;
  using record::Tally;
  std::string message = format(
      "No launch completed, and the evidence does not show why: {} attempted, {} rejected, {} let in, {} recorded.",
      diagnosis.total(Tally::launches_attempted), diagnosis.total(Tally::launches_rejected),
      diagnosis.total(Tally::launches_admitted), diagnosis.launches().launches);
  message += first_failure(diagnosis);
  diagnosis.add(message, "Make a log, and send it with a bug report:", diagnosis.rerun("--log warpglass.log"));
}

}  // namespace wg::analysis
