// Counters did not cover a kernel on a GPU, and the simulator could not make up for them.
#include <algorithm>
#include <map>

#include "analysis/causes/rules.h"
#include "analysis/verdict.h"

namespace wg::analysis {
namespace {

using evidence::SampleObstacle;

struct ObstacleWording {
  SampleObstacle obstacle;
  std::string_view why;
  std::string_view fix;
  std::string_view options = {};  // For a command that mends it.
  bool runs_it_alone = false;
  std::string_view fix_in_python = {};
};

constexpr std::string_view needs_counters = "Only the GPU's own counters can count it, where they are permitted:";
constexpr std::string_view more_time = "Allow more time:";

// Those that settle the matter come before those that a later launch might have overcome.
constexpr ObstacleWording obstacle_wordings[] = {
    {SampleObstacle::old_gpu, "the simulator has the rules of Maxwell and later GPUs only", "Use a newer GPU."},
    {SampleObstacle::no_ptx, "its code has no PTX for this GPU",
     "Build it with -lineinfo, which keeps the PTX, or with -arch=sm_XX for this GPU. A closed library has none.", "",
     false, "Compile a kernel of your own with line information, which keeps the PTX. A framework's may have none."},
    {SampleObstacle::unseen, "its PTX could not be found, since the driver was not seen to load it",
     "Build it with CUDA 12 or later."},
    {SampleObstacle::unsupported, "the simulator cannot execute it", needs_counters, "--set full", true},
    {SampleObstacle::textures, "it uses textures or surfaces, which are not read from the GPU",
     "Simulate the whole program:", "--backend sim"},
    {SampleObstacle::fault, "it, or earlier work, faulted or used an address that the driver does not know",
     "To see whether that is a bug, simulate the whole program:", "--backend sim"},
    {SampleObstacle::waits, "it did not end in time, and may wait for the host or for other kernels",
     "If it waits for nothing, allow more time:", "--simulate-time 5", true},
    {SampleObstacle::time, "none of its blocks ended in the time allowed", more_time, "--simulate-time 5", true},
    {SampleObstacle::bytes, "its first blocks touch more memory than may be copied",
     "Allow more:", "--simulate-memory 8000", true},
    {SampleObstacle::arguments, "its arguments cannot be seen",
     "Launch it with cuLaunchKernel or <<<...>>>, outside any graph whose nodes are changed, on a driver for CUDA 12.4 "
     "or later."},
    {SampleObstacle::old_driver, "a driver before CUDA 12.5 cannot tell whether non-blocking streams are idle",
     "Upgrade the driver."},
    {SampleObstacle::driver, "a call of the driver failed", "Simulate the whole program:", "--backend sim"},
    {SampleObstacle::crashed, "the simulator's process ended without a result",
     "It may have run out of memory. Otherwise this is a bug in warpglass; please report it."},
    {SampleObstacle::no_helper, "the simulator's process did not start in time, or could not be reached",
     "The program must keep its user and its network namespace. On a busy machine, allow more time:",
     "--simulate-time 5"},
    {SampleObstacle::busy, "earlier work, or another thread, kept the GPU from falling idle",
     "Wait longer for it:", "--simulate-time 5", true},
    {SampleObstacle::capture, "a stream was being captured, which waiting for the GPU would break",
     "Launch it once more after the capture."},
    {SampleObstacle::context, "its stream belongs to a green context, or to another than the thread's",
     "Launch it once in a stream of the thread's own context."},
    {SampleObstacle::graph, "it reads what earlier nodes of its graph write, and the graph ran only once",
     "Launch the graph twice."},
    {SampleObstacle::timed, "the program times its launches, which simulating would slow",
     "Choose that launch with -k and -s, so that it is the kernel's first."},
    {SampleObstacle::budget, "other kernels or shapes had used up what a run may spend", "Profile it alone:", "", true},
};

// A kernel that has some counters and takes less of the time is not missed.
constexpr double least_share_worth_counts = 0.05;

bool lacks_counts(const Diagnosis& diagnosis, const report::KernelTotals& kernel) {
  const report::Report& report = diagnosis.report();
  const std::vector<report::LaunchGroup> groups = report.groups_of(*kernel.kernel);
  const bool takes_long = kernel.total_ns >= least_share_worth_counts * diagnosis.launches().total_ns;
  if (!takes_long)
    return std::ranges::none_of(groups, [](const auto& group) { return group.counted_launch.has_value(); });
  return !groups.front().counted_launch || lacks_groups(report.metrics_of(*groups.front().counted_launch));
}

}  // namespace

void rules::not_simulated(Diagnosis& diagnosis) {
  std::multimap<std::string, evidence::NotSimulated> by_kernel;
  for (const auto& seen : diagnosis.about<evidence::NotSimulated>()) by_kernel.emplace(seen.kernel, seen);
  if (by_kernel.empty()) return;

  struct Missed {
    const ObstacleWording* wording;
    std::string problem;
    std::vector<std::string> kernels;
  };
  std::vector<Missed> all;
  for (const report::KernelTotals& kernel : diagnosis.report().kernel_totals()) {
    const auto [first, last] = by_kernel.equal_range(kernel.kernel->mangled);
    if (first == last || !lacks_counts(diagnosis, kernel)) continue;
    for (const ObstacleWording& wording : obstacle_wordings) {
      const auto seen =
          std::find_if(first, last, [&](const auto& item) { return item.second.reason == wording.obstacle; });
      if (seen == last) continue;
      if (wording.obstacle == SampleObstacle::fault && diagnosis.has("kernel-fault")) break;
      auto same = std::ranges::find(all, &wording, &Missed::wording);
      if (same == all.end()) same = all.insert(same, {&wording, seen->second.problem});
      same->kernels.push_back(kernel.kernel->name);
      break;
    }
  }
  const bool is_python = diagnosis.framework() != Framework::none;
  for (const auto& [wording, problem, kernels] : all) {
    std::string options(wording->options);
    if (wording->runs_it_alone) options += (options.empty() ? "" : " ") + diagnosis.shell_line({"-k", kernels.front()});
    diagnosis.add(format("Counts of {} could not be simulated in place of counters: {}{}.", listed(kernels, 5),
                         wording->why, problem.empty() ? "" : format(" ({})", problem)),
                  std::string(is_python && !wording->fix_in_python.empty() ? wording->fix_in_python : wording->fix),
                  options.empty() ? "" : diagnosis.rerun(options));
  }
}

}  // namespace wg::analysis
