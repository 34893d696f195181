// A warp's access to global memory touches more 32-byte sectors than its data would fill.
#include "analysis/advice/waste.h"
#include "base/format.h"

namespace wg::analysis {
namespace {

std::optional<Work> sectors_in(const report::Metrics& metrics, const metrics::AccessMetrics& names) {
  const auto requests = value_in(metrics, names.requests);
  const auto sectors = value_in(metrics, names.transactions);
  const auto ideal = value_in(metrics, names.ideal_sectors);
  if (!requests || !sectors || !ideal || requests->number <= 0 || ideal->number <= 0) return std::nullopt;
  return Work{requests->number, sectors->number, ideal->number, sectors->origin};
}

// A misaligned access, or a warp that spans two rows of a matrix, adds a sector or two that its neighbours then use.
bool is_scattered(const Work& work) { return work.actual >= 1.5 * work.ideal && work.excess() >= 3 * work.requests; }
bool is_misaligned(const Work& work) { return !is_scattered(work) && work.excess() >= 0.75 * work.requests; }

// L1 and L2 look up one line at a time, so four sectors in one line cost them little more than a scattered one.
constexpr double weight_in_a_line = 1 / sectors_per_wavefront;

// Where the cache above already absorbs the waste, a level moves no more than the coalesced accesses would.
AffectedUnit affected_l2(const RuleInput& input) {
  const double stored = input.count(metrics::global_store_ideal_sectors), sectors = input.count(metrics::l2_sectors);
  const double needed = input.count(metrics::global_load_ideal_sectors) + stored;
  // Each scattered store is also a request of its own.
  const double work = sectors + 3 * (input.count(metrics::global_store_sectors) - stored);
  return {HardwareUnit::l2, 0, sectors > 0 ? std::min(1.0, needed / work) : 0, weight_in_a_line};
}

AffectedUnit affected_dram(const RuleInput& input) {
  const double read = input.count(metrics::dram_read_bytes), written = input.count(metrics::dram_write_bytes);
  const double loaded = std::min(read, gpu::sector_bytes * input.count(metrics::global_load_ideal_sectors));
  const double stored = gpu::sector_bytes * input.count(metrics::global_store_ideal_sectors);
  // Results that fit in L2 stay there, once fewer reads push them out.
  const bool may_stay = loaded < 0.5 * read && stored <= static_cast<double>(input.gpu.l2_cache_size);
  const double needed = loaded + (may_stay ? 0 : std::min(stored, written));
  return {HardwareUnit::dram, 0, read + written > 0 ? needed / (read + written) : 0, may_stay ? 0.5 : 1};
}

}  // namespace

std::vector<Advice> uncoalesced_global(const RuleInput& input) {
  using enum Framework;
  const double shared_work = transactions_in(input.totals, Space::shared);
  const WasteModel model{Space::global,
                         sectors_in,
                         is_scattered,
                         {affected_l2(input),
                          affected_dram(input),
                          {metrics::l1_data_utilization, shared_work, 0, weight_in_a_line},
                          {HardwareUnit::l1, 0, 0, weight_in_a_line},
                          {metrics::memory_throughput, shared_work, 0, weight_in_a_line}}};
  auto waste = find_waste(input, model, [](Operation operation, const Work& work) {
    return format("each {} touches {:.0f} sectors where {:.0f} would do", noun_for(operation),
                  work.actual / work.requests, work.ideal / work.requests);
  });
  if (!waste) return {};
  const auto keep_layout = [](std::string_view array, std::string_view call, std::string_view dimension) {
    return format(
        "If {} here is transposed, sliced with a step or indexed out of order, keep it in the layout that is used: "
        "call {} once, and work along its last {}.",
        array, call, dimension);
  };
  Advice& advice = waste->advice;
  advice.fix = format("Let neighbouring threads {} neighbouring addresses, or stage the data in shared memory.",
                      waste->operation == Operation::load ? "read" : "write");
  advice.in_python = {
      {triton,
       "Let tl.arange run along the dimension whose stride is 1: load a 2D tile that includes it, or pass a contiguous "
       "tensor."},
      {numba, "Let cuda.threadIdx.x run along the array's last index, or stage the data in a cuda.shared.array."}};
  advice.for_caller = {{pytorch, keep_layout("a tensor", ".contiguous()", "dimension")},
                       {cupy, keep_layout("an array", "cupy.ascontiguousarray", "axis")}};
  return if_worthwhile(input, advice, waste->gain);
}

std::vector<Advice> misaligned_global(const RuleInput& input) {
  // DRAM is spared, since the next warp uses the rest of the extra sector.
  const WasteModel model{
      Space::global,
      sectors_in,
      is_misaligned,
      {affected_l2(input),
       {metrics::l1_data_utilization, transactions_in(input.totals, Space::shared), 0, weight_in_a_line},
       {HardwareUnit::l1}}};
  auto waste = find_waste(input, model, [](Operation operation, const Work& work) {
    return format("each {} spills over into {:.2g} sectors where {:.2g} would do", noun_for(operation),
                  work.actual / work.requests, work.ideal / work.requests);
  });
  // Totals cannot tell many accesses that are slightly off from a few that are scattered.
  if (!waste || waste->advice.instruction.empty()) return {};
  Advice& advice = waste->advice;
  advice.fix =
      "Start each warp's data on a multiple of 32 bytes: pad rows, as cudaMallocPitch does, or shift the index.";
  advice.in_python = {
      {Framework::triton, "Pad rows to a multiple of 16 elements, so that each program's data is aligned."},
      {Framework::numba, "Pad the array's last dimension to a multiple of 32 bytes, or shift the index."}};
  return if_worthwhile(input, advice, waste->gain);
}

bool can_rule_out_global_waste(const RuleInput& input) {
  return can_rule_out_waste(input, {Space::global, sectors_in, is_scattered});
}

}  // namespace wg::analysis
