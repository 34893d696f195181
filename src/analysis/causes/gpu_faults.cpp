// A kernel could not start or finish on a GPU, which tells little more than an error code.
#include <algorithm>
#include <set>

#include "analysis/causes/rules.h"
#include "analysis/causes/windows_display.h"
#include "analysis/occupancy.h"
#include "base/text.h"

namespace wg::analysis {
namespace {

constexpr size_t most_unnamed_rejections = 3;
constexpr int oldest_architecture_of_cuda_13 = gpu::turing;

// The kernel that faults is the first of its process that has no end.
std::string first_unfinished_kernel(const Diagnosis& diagnosis, const report::Process* process) {
  if (diagnosis.launches().completed == diagnosis.launches().launches) return {};
  std::string name;
  diagnosis.report().for_each_launch([&](const report::Launch& launch) {
    if (name.empty() && launch.process == process && launch.timing == record::Timing::none) name = launch.kernel->name;
  });
  return name;
}

bool is_lack_of_code(int code) { return code == no_binary_for_gpu || code == ptx_too_new; }

std::optional<evidence::MissingCode> refusal_for_lack_of_code(const Diagnosis& diagnosis) {
  if (const auto refusal = diagnosis.first<evidence::NoCodeForGpu>()) return *refusal;
  const auto failures = diagnosis.about<evidence::LaunchFailed>();
  const auto failure = std::ranges::find_if(failures, is_lack_of_code, &evidence::LaunchFailed::code);
  if (failure == failures.end()) return std::nullopt;
  // A call's record names no GPU, so that is known only where all are alike.
  std::set<std::pair<std::string, std::optional<int>>> gpus;
  for (const auto& [id, device] : diagnosis.report().devices()) {
    const int architecture = gpu_of({.device = &device}).architecture();
    gpus.emplace(device.name, architecture == 0 ? std::nullopt : std::optional(architecture));
  }
  if (gpus.size() != 1) return evidence::MissingCode{.code = failure->code};
  return evidence::MissingCode{.gpu = gpus.begin()->first, .architecture = gpus.begin()->second, .code = failure->code};
}

}  // namespace

// Those that only the call's record or the driver's log told of.
void rules::unnamed_launch_rejected(Diagnosis& diagnosis) {
  const auto failures = diagnosis.about<evidence::LaunchFailed>();
  const auto named = diagnosis.about<evidence::LaunchRejected>();
  // Any limit on the count turns launch callbacks on.
  const std::string with_callbacks = diagnosis.rerun("-c 1000000000");
  std::set<std::string> told;
  for (const auto& failure : failures) {
    const std::string reason = failure.reason;
    const auto says_more = [&](const auto& other) { return other.code == failure.code && !other.reason.empty(); };
    const bool is_told_better = std::ranges::any_of(failures, says_more) ||
                                std::ranges::count(named, failure.code, &evidence::LaunchRejected::code) > 0;
    if (is_lack_of_code(failure.code) || (reason.empty() && is_told_better)) continue;
    // A destructor that runs after CUDA has gone.
    if (failure.code == shutting_down) continue;
    if (told.size() == most_unnamed_rejections || !told.insert(reason).second) continue;
    const std::string call = failure.call;
    diagnosis.add(format("A launch did not run: {} returned {}.{}", call,
                         error_text(call.starts_with("cuda") ? "runtime" : "driver", failure.code),
                         reason.empty() ? "" : format(" The driver says: {}.", reason)),
                  base::trimmed(how_to_see_launch_errors(diagnosis) + " This names the kernel and its limit:"),
                  with_callbacks);
  }
}

void rules::gpu_kernel_fault(Diagnosis& diagnosis) {
  const auto fault = diagnosis.first<evidence::KernelFault>();
  if (!fault || diagnosis.run().backend != record::Backend::gpu) return;
  const int code = fault->code.value_or(0);
  const std::string kernel =
      fault->kernel.empty() ? first_unfinished_kernel(diagnosis, fault->process) : bare_name(fault->kernel);
  Cause& cause = diagnosis.add(
      format("{} ended with {}, and the GPU ran nothing after it.", kernel.empty() ? "A kernel" : kernel,
             error_text("runtime", code)),
      "The simulator checks every access, and names the line and the thread:", diagnosis.rerun("--backend sim"));
  if (diagnosis.on_windows() && blame_watchdog(cause, diagnosis, *fault)) return;
  if (code == launch_timeout) {
    cause.fix =
        "This GPU drives a display, which limits a kernel to a few seconds. Split the work into shorter launches.";
    cause.command.clear();
  } else if (code == failed_assertion) {
    cause.fix = "The program's own output names the assertion and the thread.";
    cause.command.clear();
  }
}

void rules::gpu_lacks_code(Diagnosis& diagnosis) {
  if (diagnosis.run().backend != record::Backend::gpu) return;
  const auto refusal = refusal_for_lack_of_code(diagnosis);
  if (!refusal) return;
  const std::optional<int> architecture = refusal->architecture;
  std::string message = format("{} did not run: it has no code that {} can load.",
                               refusal->kernel.empty() ? "A kernel" : bare_name(refusal->kernel),
                               !architecture ? "the GPU" : format("the {} (sm_{})", refusal->gpu, *architecture));
  for (const auto& built : diagnosis.about<evidence::BuiltFor>()) {
    if (!built.targets.empty()) message += format(" {} was built for {}.", diagnosis.run().program, built.targets);
  }
  if (refusal->code == ptx_too_new) message += " Its PTX comes from a newer CUDA than the driver knows.";
  if (diagnosis.framework() != Framework::none) {
    diagnosis.add(message,
                  "Install a build of its package that supports this GPU, or build your own extension for it.");
    return;
  }
  const bool needs_cuda_12 = architecture && architecture < oldest_architecture_of_cuda_13;
  std::string fix =
      format("Build it for this GPU{}", needs_cuda_12 ? ", with CUDA 12, the last release that supports it" : "");
  if (diagnosis.on_windows() && architecture) {
    fix += format(". In Visual Studio, set CUDA C/C++ > Device > Code Generation to compute_{0},sm_{0}. With nvcc",
                  *architecture);
  }
  diagnosis.add(message, fix + ":",
                !architecture ? "nvcc -arch=native ..." : format("nvcc -arch=sm_{} ...", *architecture));
}

}  // namespace wg::analysis
