#include "analysis/program_advice.h"

#include <algorithm>

#include "analysis/framework_terms.h"
#include "analysis/wording.h"
#include "base/containers.h"
#include "record/layout.h"

namespace wg::analysis {
namespace {

constexpr double least_saving_ns = 1e6;
constexpr double least_share_of_span = 0.1;
// Fewer of something are set-up, and not a habit.
constexpr uint64_t many = 50;
constexpr uint64_t several = 8;

class GpuTime {
 public:
  explicit GpuTime(const report::Report& report)
      : origin(report.run().origin_of_times()), parts_(report.activities(report::gpu_time_kind, 100)) {
    for (const report::KernelTotals& kernel : report.kernel_totals()) launches += kernel;
  }

  report::Activity operator[](std::string_view name) const {
    const auto part = std::ranges::find(parts_, name, &report::Activity::name);
    return part == parts_.end() ? report::Activity{} : *part;
  }
  double ns(std::string_view name) const { return (*this)[name].total_ns; }
  double exposed_copies() const { return ns("kernels_or_copies") - ns("kernels"); }
  std::string percent(double part_ns) const {
    return format("{}{:.0f} %", estimate_mark(origin), 100 * part_ns / ns("span"));
  }
  std::string share(double part_ns) const { return percent(part_ns) + " of the time"; }

  report::Origin origin;
  report::LaunchTotals launches;

 private:
  std::vector<report::Activity> parts_;
};

using MaybeFinding = std::optional<Finding>;

MaybeFinding advise(std::string message, std::string fix, double saving_ns, std::vector<Wording> in_python) {
  return Finding{{.message = std::move(message), .fix = std::move(fix), .in_python = std::move(in_python)},
                 std::nullopt,
                 saving_ns};
}

MaybeFinding copy_time(const GpuTime& time) {
  const double copying = time.exposed_copies();
  // Tiny copies cost their number and not their bytes, and have a rule of their own.
  if (copying < 2 * time.ns("kernels") || 2 * time.ns("tiny_copies") > copying) return {};
  return advise(format("copies to and from the host take {}, and kernels {}", time.share(copying),
                       time.percent(time.ns("kernels"))),
                "Keep data on the GPU from one kernel to the next, and copy only what the host needs.", copying,
                {{Framework::pytorch, "Keep tensors on the GPU, and call .cpu() only for what the host needs."},
                 {Framework::numba,
                  "A NumPy argument is copied both ways at each launch. Pass arrays from cuda.to_device, and call "
                  "copy_to_host only for what the host needs."}});
}

MaybeFinding pageable_copies(const GpuTime& time) {
  constexpr double pinned_bytes_per_ns = 25;  // PCIe 4.0. A faster link is taken to gain twofold.
  const report::Activity copies = time["pageable_copies"];
  // Pinning costs about as much as one copy saves.
  if (copies.count < several) return {};
  const auto pin = [](std::string_view call) {
    return format("Allocate those host buffers once with {}, so that the GPU reads and writes them directly.", call);
  };
  return advise(
      format("{} copies of pageable memory take {}, at {}{:.2g} GB/s", with_commas(copies.count),
             time.share(copies.total_ns), estimate_mark(time.origin), copies.amount / copies.total_ns),
      pin("cudaMallocHost"),
      std::min(time.exposed_copies(),
               copies.total_ns - std::min(copies.amount / pinned_bytes_per_ns, copies.total_ns / 2)),
      {{Framework::pytorch, "Pin the host's tensors once, with .pin_memory() or DataLoader(pin_memory=True)."},
       {Framework::cupy, pin("cupyx.empty_pinned")},
       {Framework::numba, pin("cuda.pinned_array")},
       {Framework::pycuda, pin("pycuda.driver.pagelocked_empty")}});
}

MaybeFinding tiny_copies(const GpuTime& time) {
  const report::Activity copies = time["tiny_copies"];
  if (copies.count < many) return {};
  return advise(
      format("{} copies of {} on average take {}", with_commas(copies.count),
             counted(static_cast<uint64_t>(copies.amount / copies.count), "byte"), time.share(copies.total_ns)),
      "Gather them into one larger copy, or pass small values as kernel arguments.", copies.total_ns,
      {{Framework::pytorch,
        "Each .item(), print or torch.tensor(..., device=) is a copy. Gather values in one tensor, and copy that."}});
}

MaybeFinding no_overlap(const GpuTime& time) {
  const double shorter = std::min(time.ns("kernels"), time.ns("copies"));
  const double overlap = time.ns("copies") - time.exposed_copies();
  // Replay serialises a program, and tiny copies are better gathered than hidden.
  if (2 * time.launches.replayed > time.launches.launches || 2 * time.ns("tiny_copies") > time.ns("copies")) return {};
  if (overlap > 0.1 * shorter || shorter < 0.2 * time.ns("kernels_or_copies")) return {};
  const auto split = [](std::string_view call) {
    return format("Split the data into parts, and copy one with {} from pinned memory while another stream computes.",
                  call);
  };
  return advise(format("copies take {} and kernels {}, and one waits for the other", time.share(time.ns("copies")),
                       time.percent(time.ns("kernels"))),
                split("cudaMemcpyAsync"), shorter - overlap,
                {{Framework::pytorch,
                  "Copy the next batch from pinned memory with non_blocking=True, on a torch.cuda.Stream of its own."},
                 {Framework::cupy, split("ndarray.set")},
                 {Framework::numba, split("cuda.to_device(stream=)")},
                 {Framework::pycuda, split("memcpy_htod_async")}});
}

MaybeFinding tiny_launches(const GpuTime& time) {
  const report::Activity launches = time["tiny_launches"];
  if (launches.count < many) return {};
  return advise(format("{} of under 10 µs each take {}, with the gaps before them", counted(launches.count, "launch"),
                       time.share(launches.total_ns)),
                "Fuse them into fewer kernels, move the loop into the kernel, or launch them as a CUDA graph.",
                launches.total_ns,
                {{Framework::pytorch,
                  "Work on larger batches, fuse them with torch.compile, or replay them as a torch.cuda.graph."},
                 {Framework::cupy, "Work on larger arrays, or fuse them with cupy.fuse or an ElementwiseKernel."},
                 {Framework::numba, "Fuse them into fewer kernels, or move the loop into the kernel."}});
}

MaybeFinding needless_synchronisation(const GpuTime& time) {
  const report::Activity waits = time["synchronisation"];
  if (waits.count < many) return {};
  return advise(
      format("the host waits for the GPU {} only to launch again, which leaves it idle {}",
             counted(waits.count, "time"), time.share(waits.total_ns)),
      "A stream keeps its work in order by itself. Synchronise only before the host reads a result.", waits.total_ns,
      {{Framework::pytorch,
        "A stream keeps its work in order by itself. Call torch.cuda.synchronize() only before reading a clock."}});
}

MaybeFinding allocation_in_loop(const GpuTime& time) {
  const report::Activity frees = time["allocation"];
  if (frees.count < several) return {};
  // Each free also waits for the GPU, which then idles until the next launch reaches it.
  constexpr double restart_ns = 10'000;
  const double saving_ns =
      std::min(frees.total_ns + restart_ns * frees.count, time.ns("span") - time.ns("kernels_or_copies"));
  return advise(
      format("memory is allocated and freed {} between pieces of work, which leaves the GPU idle {}",
             counted(frees.count, "time"), time.share(frees.total_ns)),
      "Allocate once before the loop, or use cudaMallocAsync and cudaFreeAsync, which keep a pool.", saving_ns,
      {{Framework::pytorch, "Leave torch.cuda.empty_cache() out of the loop, so that PyTorch reuses its memory."},
       {Framework::cupy, "Leave free_all_blocks() out of the loop, so that CuPy's pool reuses its memory."},
       {Framework::numba, "Make device arrays once before the loop, and pass those in place of NumPy's."},
       {Framework::pycuda, "Allocate once before the loop, or use pycuda.tools.DeviceMemoryPool."}});
}

MaybeFinding idle_gpu(const GpuTime& time) {
  // Setting up, checking a result and a busy host all leave a few gaps that nobody needs to hear of.
  constexpr double habitual_ns = 100e6;
  report::Activity gaps = time["host"];
  if (!allocation_in_loop(time)) gaps.total_ns += time.ns("allocation");
  if (gaps.count < several || gaps.total_ns - gaps.longest_ns < std::max(habitual_ns, time.ns("span") / 4)) return {};
  if (gaps.total_ns < time.ns("span") / 2) return {};
  return advise(format("the GPU waits for the host {}, in {}", time.share(gaps.total_ns), counted(gaps.count, "gap")),
                "Launch before the host's own work rather than after it, or move that work to the GPU. NVTX "
                "ranges or a CPU profiler show what it is.",
                gaps.total_ns,
                {{Framework::pytorch,
                  "Prepare data ahead, as with DataLoader(num_workers=N), or move that work to the GPU. cProfile or "
                  "torch.cuda.nvtx.range shows what it is."}});
}

struct ProgramRule {
  std::string_view id;
  MaybeFinding (*find)(const GpuTime& time);
};

constexpr ProgramRule program_rules[] = {
    {"copy-time", copy_time},
    {"pageable-copies", pageable_copies},
    {"tiny-copies", tiny_copies},
    {"no-overlap", no_overlap},
    {"tiny-launches", tiny_launches},
    {"needless-synchronisation", needless_synchronisation},
    {"allocation-in-loop", allocation_in_loop},
    {"idle-gpu", idle_gpu},
};

bool launches_were_filtered(const report::Report& report) {
  using record::Tally;
  for (const auto& [id, process] : report.processes()) {
    for (const Tally filter :
         {Tally::launches_before_start, Tally::launches_outside_window, Tally::launches_outside_range,
          Tally::launches_other_name, Tally::launches_skipped, Tally::launches_past_count}) {
      if (process.tallies.contains(name_of(filter))) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Finding> advice_for_program(const report::Report& report) {
  const GpuTime time(report);
  std::vector<Finding> advice;
  if (time.ns("kernels") <= 0 || launches_were_filtered(report)) return advice;
  const double span = time.ns("span");
  for (const ProgramRule& rule : program_rules) {
    MaybeFinding finding = rule.find(time);
    if (!finding || !(finding->saving_ns >= std::max(least_saving_ns, least_share_of_span * span))) continue;
    // Some work always remains.
    finding->saving_ns = std::min(finding->saving_ns, 0.99 * span);
    finding->advice.id = rule.id;
    finding->advice.speedup = span / (span - finding->saving_ns);
    finding->advice.origin = time.origin;
    advice.push_back(std::move(*finding));
  }
  const Framework framework = advice.empty() ? Framework::none : main_framework(report);
  for (Finding& finding : advice) finding.advice.put_in_terms_of(framework);
  std::ranges::stable_sort(advice, std::greater(), &Finding::saving_ns);
  return advice;
}

std::vector<std::string> program_advice_ids() {
  return base::transformed(program_rules, [](const ProgramRule& rule) { return std::string(rule.id); });
}

Presence presence_in_program(const report::Report& report, const std::vector<std::string>& ids) {
  Presence presence;
  for (const ProgramRule& rule : program_rules) {
    if (std::ranges::count(ids, rule.id) == 0) continue;
    const GpuTime time(report);
    const bool has_timeline = time.ns("kernels") > 0 && !launches_were_filtered(report);
    if (const MaybeFinding finding = has_timeline ? rule.find(time) : std::nullopt) {
      presence.found.push_back(format("{} ({})", finding->advice.message, rule.id));
    } else {
      const bool is_whole = has_timeline && time.launches.replayed == 0 && !report.activities("api_call", 1).empty();
      (is_whole ? presence.absent : presence.unknown).emplace_back(rule.id);
    }
  }
  return presence;
}

}  // namespace wg::analysis
