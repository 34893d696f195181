#include "sim/counts.h"

#include <algorithm>

namespace wg::sim {
namespace {

struct Definition {
  std::string_view name;
  Counter counter;
  Counter shown_with = counter;  // A site lists the metric when this counter is not zero.
};

using enum Counter;

constexpr Definition definitions[] = {
    {"smsp__inst_executed.sum", machine_instructions},
    {"smsp__thread_inst_executed.sum", machine_thread_instructions},
    {"smsp__sass_branch_targets.sum", branches},
    {"smsp__sass_branch_targets_threads_divergent.sum", divergent_branches},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", global_load_requests},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", global_load_sectors},
    {"derived__ideal_sectors_mem_global_op_ld.sum", global_load_ideal_sectors},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", global_store_requests},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", global_store_sectors},
    {"derived__ideal_sectors_mem_global_op_st.sum", global_store_ideal_sectors},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum", global_atomic_requests},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum", global_atomic_sectors},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_red.sum", global_reduction_requests},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum", global_reduction_sectors},
    {"l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum", local_load_requests},
    {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", local_load_sectors},
    {"l1tex__t_requests_pipe_lsu_mem_local_op_st.sum", local_store_requests},
    {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", local_store_sectors},
    {"smsp__sass_inst_executed_op_shared_ld.sum", shared_loads},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", shared_load_wavefronts},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", shared_load_conflicts, shared_load_wavefronts},
    {"smsp__sass_inst_executed_op_shared_st.sum", shared_stores},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", shared_store_wavefronts},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", shared_store_conflicts, shared_store_wavefronts},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum", shared_atomic_wavefronts},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_atom.sum", shared_atomic_conflicts, shared_atomic_wavefronts},
    {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", fadd},
    {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", fmul},
    {"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", ffma},
    {"smsp__sass_thread_inst_executed_op_dadd_pred_on.sum", dadd},
    {"smsp__sass_thread_inst_executed_op_dmul_pred_on.sum", dmul},
    {"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", dfma},
    {"smsp__sass_thread_inst_executed_op_hadd_pred_on.sum", hadd},
    {"smsp__sass_thread_inst_executed_op_hmul_pred_on.sum", hmul},
    {"smsp__sass_thread_inst_executed_op_hfma_pred_on.sum", hfma},
    {"smsp__inst_executed_pipe_tensor.sum", pipe_tensor},
};

Metric metric_of(const Definition& definition, const Counts& counts) {
  // PTX is not machine code, so a count of all instructions only estimates the GPU's.
  const bool estimated = definition.counter == machine_instructions ||
                         definition.counter == machine_thread_instructions || definition.counter == pipe_tensor;
  return {definition.name, static_cast<double>(counts[definition.counter]), estimated};
}

void add_cache_metrics(const Counts& counts, std::vector<Metric>& metrics) {
  const auto add = [&](std::string_view name, double value) { metrics.push_back({name, value, true}); };
  const double l2_sectors = counts[l2_read_sectors] + counts[l2_write_sectors];
  add("lts__t_sectors.sum", l2_sectors);
  add("lts__t_sectors_op_read.sum", counts[l2_read_sectors]);
  add("lts__t_sectors_op_write.sum", counts[l2_write_sectors]);
  add("dram__bytes_read.sum", 32.0 * counts[dram_read_sectors]);
  add("dram__bytes_write.sum", 32.0 * counts[dram_write_sectors]);

  uint64_t l1_sectors = 0;
  for (const Counter part :
       {global_load_sectors, global_store_sectors, global_atomic_sectors, global_reduction_sectors, texture_sectors}) {
    l1_sectors += counts[part];
  }
  const uint64_t local_sectors = counts[local_load_sectors] + counts[local_store_sectors];  // Taken to hit.
  if (l1_sectors + local_sectors > 0) {
    add("l1tex__t_sector_hit_rate.pct",
        100.0 * (counts[l1_hit_sectors] + local_sectors) / (l1_sectors + local_sectors));
  }
  if (l2_sectors > 0) {
    add("lts__t_sector_hit_rate.pct",
        100 * (1 - std::min(counts[dram_read_sectors], counts[l2_read_sectors]) / l2_sectors));
  }
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  for (size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
  return *this;
}

std::vector<Metric> launch_metrics(const Counts& counts) {
  std::vector<Metric> metrics;
  for (const Definition& definition : definitions) metrics.push_back(metric_of(definition, counts));
  add_cache_metrics(counts, metrics);
  if (counts[machine_instructions] > 0) {
    const double lanes = static_cast<double>(counts[machine_thread_instructions]) / counts[machine_instructions];
    metrics.push_back({"smsp__thread_inst_executed_per_inst_executed.ratio", lanes, true});
  }
  return metrics;
}

std::vector<Metric> site_metrics(const Counts& counts) {
  std::vector<Metric> metrics;
  for (const Definition& definition : definitions) {
    if (counts[definition.shown_with] > 0) metrics.push_back(metric_of(definition, counts));
  }
  return metrics;
}

}  // namespace wg::sim
