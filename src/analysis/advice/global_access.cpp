// A warp's access to global memory touches more 32-byte sectors than its data would fill.
#include "analysis/advice/waste.h"
#include "platform/format.h"

namespace wg::analysis {
namespace {

std::optional<Work> sectors_in(const report::Metrics& metrics, const Access& access) {
  const auto requests = sum_for(metrics, "l1tex__t_requests_pipe_lsu_mem_global", access);
  const auto sectors = sum_for(metrics, global_sectors, access);
  const auto ideal = sum_for(metrics, "derived__ideal_sectors_mem_global", access);
  if (!requests || !sectors || !ideal || requests->number <= 0 || ideal->number <= 0) return std::nullopt;
  return Work{requests->number, sectors->number, ideal->number, sectors->origin};
}

// A misaligned access, or a warp that spans two rows of a matrix, adds a sector or two that its neighbours then use.
bool is_scattered(const Work& work) { return work.actual >= 1.5 * work.ideal && work.excess() >= 3 * work.requests; }
bool is_misaligned(const Work& work) { return !is_scattered(work) && work.excess() >= 0.75 * work.requests; }

}  // namespace

std::vector<Advice> uncoalesced_global(const Counts& counts) {
  const double shared_work = sum_for_both(counts.totals, shared_wavefronts);
  const WasteModel model{sectors_in, is_scattered, {{"lts__"}, {"dram__"}, {l1_data_pipe, shared_work}, {"l1tex__"}, {memory_throughput, shared_work}}};
  std::vector<Advice> advice;
  for (const auto& [access, work, place, instruction, speedup] : find_waste(counts, model)) {
    advice.push_back({"uncoalesced-global", place, instruction,
                      format("each {} touches {:.0f} sectors where {:.0f} would do", access.noun,
                             work.actual / work.requests, work.ideal / work.requests),
                      format("Let neighbouring threads {} neighbouring addresses, or stage the data in shared memory.",
                             access.operation == "ld" ? "read" : "write"),
                      speedup, work.origin});
  }
  return advice;
}

std::vector<Advice> misaligned_global(const Counts& counts) {
  // DRAM is spared, since the next warp uses the rest of the extra sector.
  const WasteModel model{sectors_in, is_misaligned, {{"lts__"}, {l1_data_pipe, sum_for_both(counts.totals, shared_wavefronts)}, {"l1tex__"}}};
  std::vector<Advice> advice;
  for (const auto& [access, work, place, instruction, speedup] : find_waste(counts, model)) {
    // Totals cannot tell many accesses that are slightly off from a few that are scattered.
    if (instruction.empty()) continue;
    advice.push_back({"misaligned-global", place, instruction,
                      format("each {} spills over into {:.2g} sectors where {:.2g} would do", access.noun,
                             work.actual / work.requests, work.ideal / work.requests),
                      "Start each warp's data on a multiple of 32 bytes: pad rows, as cudaMallocPitch does, or shift the index.",
                      speedup, work.origin});
  }
  return advice;
}

}  // namespace wg::analysis
