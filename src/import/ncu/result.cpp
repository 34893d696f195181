#include "import/ncu/result.h"

#include "base/containers.h"
#include "metrics/accesses.h"

namespace wg::import {
namespace {

Maybe whole_metric(const NcuResult& result, std::string_view name) {
  return whole_number(base::value_at(result.metrics, name));
}

// Some files give a shape only among the metrics, and older ones only its volume.
std::array<Maybe, 3> shape_of(const NcuResult& result, const std::array<Maybe, 3>& given,
                              const std::array<std::string_view, 3>& axes, std::string_view volume) {
  if (given[0]) return given;
  const auto size = [&](std::string_view name) { return whole_metric(result, name); };
  if (size(axes[0])) return {size(axes[0]), size(axes[1]), size(axes[2])};
  return size(volume) ? std::array<Maybe, 3>{size(volume), 1, 1} : given;
}

// The oldest reports give the grid in threads.
void count_grid_in_blocks(const NcuResult& result, KernelRun& kernel) {
  double volume = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const int64_t grid = kernel.grid[axis].value_or(0), block = kernel.block[axis].value_or(0);
    if (block <= 0 || grid <= 0 || grid % block != 0) return;
    volume *= static_cast<double>(grid);
  }
  if (base::value_at(result.metrics, metrics::thread_count) != volume) return;
  for (size_t axis = 0; axis < 3; ++axis)
    kernel.grid[axis] = kernel.grid[axis].value_or(0) / kernel.block[axis].value_or(1);
}

// The roofline's sections have only rates, which give the counts roughly. The counts by opcode are exact.
void add_exact_operations(MetricValues& values) {
  constexpr std::string_view by_opcode = "sass__thread_inst_executed_true_per_opcode";
  constexpr std::pair<const char*, std::string_view> operations[] = {{"FADD", metrics::fadd}, {"FMUL", metrics::fmul},
                                                                     {"FFMA", metrics::ffma}, {"DADD", metrics::dadd},
                                                                     {"DMUL", metrics::dmul}, {"DFMA", metrics::dfma}};
  const std::string start = format("{}[", by_opcode);
  if (const auto first = values.lower_bound(start); first == values.end() || !first->first.starts_with(start)) return;
  for (const auto& [opcode, metric] : operations) {
    const auto count = [&, stem = start + opcode](const char* end) {
      return base::value_at(values, stem + end).value_or(0);
    };
    values.emplace(metric, count("]") + count("32I]"));
  }
}

void move_attributes(MetricValues& metrics, report::Device& device) {
  auto metric = metrics.lower_bound(metrics::attribute_prefix);
  while (metric != metrics.end() && !metrics::attribute_in(metric->first).empty()) {
    device.attributes[std::string(metrics::attribute_in(metric->first))] = metric->second;
    metric = metrics.erase(metric);
  }
}

}  // namespace

Id add_ncu_launch(Sink& sink, NcuResult& result) {
  Event& event = result.event;
  if (!event.device) event.device = whole_metric(result, metrics::device_index).value_or(0);
  move_attributes(result.metrics, sink.device(event.device.value_or(0)));
  KernelRun kernel{
      .name = result.kernel,
      .timing = result.is_simulated ? record::Timing::estimated : record::Timing::replayed,
      .grid = shape_of(result, result.grid, {metrics::grid_dim_x, metrics::grid_dim_y, metrics::grid_dim_z},
                       metrics::grid_size),
      .block = shape_of(result, result.block, {metrics::block_dim_x, metrics::block_dim_y, metrics::block_dim_z},
                        metrics::block_size),
      .registers_per_thread = whole_metric(result, metrics::registers_per_thread),
      .static_shared_bytes = whole_metric(result, metrics::static_shared_bytes),
      .dynamic_shared_bytes = whole_metric(result, metrics::dynamic_shared_bytes)};
  if (auto duration = result.metrics.extract(std::string(metrics::duration))) kernel.duration = duration.mapped();
  // Roofline scripts collect these two in place of the duration.
  const auto cycles = base::value_at(result.metrics, metrics::elapsed_cycles);
  const double clock = base::value_at(result.metrics, metrics::sm_frequency).value_or(0);
  if (!kernel.duration && cycles && clock > 0) kernel.duration = 1e9 * *cycles / clock;
  if (result.is_simulated) sink.run.backend = record::Backend::sim;
  count_grid_in_blocks(result, kernel);
  if (result.invocations <= 1) return sink.add_launch(event, kernel);
  Summed summed{result.invocations, {}, result.shortest, result.longest};
  if (kernel.duration) summed.total = *kernel.duration * static_cast<double>(result.invocations);
  return sink.add_launches(event, kernel, summed);
}

void add_ncu_metrics(Sink& sink, Id launch, NcuResult& result, const MetricValues& site_sums) {
  result.metrics.merge(metrics::ideal_sectors_of(result.metrics, site_sums));
  add_exact_operations(result.metrics);
  // What was printed does not tell a simulator's counts from its estimates.
  for (const auto& [name, value] : result.metrics)
    sink.add_metric(launch, name, value, result.is_simulated ? Origin::estimated : Origin::measured);
}

}  // namespace wg::import
