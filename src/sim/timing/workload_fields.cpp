// The metric under which a report keeps each part of a Workload.
#include "metrics/names.h"
#include "sim/timing/workload.h"

namespace wg::sim {
namespace {

constexpr WorkloadField fields_of_workload[] = {
    {metrics::model_blocks, &Workload::blocks},
    {metrics::model_warps_per_block, &Workload::warps_per_block},
    {metrics::model_resident_blocks, &Workload::resident_blocks},
    {metrics::model_issued, &Workload::issued},
    {metrics::model_alu, &Workload::alu},
    {metrics::model_fma, &Workload::fma},
    {metrics::model_imad, &Workload::imad},
    {metrics::model_fp16, &Workload::fp16},
    {metrics::model_fp64, &Workload::fp64},
    {metrics::model_xu, &Workload::xu},
    {metrics::model_lsu, &Workload::lsu},
    {metrics::model_texture, &Workload::texture},
    {metrics::model_constant_cycles, &Workload::constant_cycles},
    {metrics::model_code, &Workload::code},
    {metrics::model_tensor_fma, &Workload::tensor_fma},
    {metrics::model_tensor_cycles, &Workload::tensor_cycles},
    {metrics::model_tensor_busy_cycles, &Workload::tensor_busy_cycles},
    {metrics::model_l1_wavefronts, &Workload::l1_wavefronts},
    {metrics::model_link_cycles, &Workload::link_cycles},
    {metrics::model_l2_read_sectors, &Workload::l2_read_sectors},
    {metrics::model_l2_read_requests, &Workload::l2_read_requests},
    {metrics::model_l2_write_sectors, &Workload::l2_write_sectors},
    {metrics::model_l2_write_requests, &Workload::l2_write_requests},
    {metrics::model_busiest_line_stores, &Workload::busiest_line_stores},
    {metrics::model_dram_bytes, &Workload::dram_bytes},
    {metrics::model_dram_write_bytes, &Workload::dram_write_bytes},
    {metrics::model_dram_reads, &Workload::dram_reads},
    {metrics::model_dram_writes, &Workload::dram_writes},
    {metrics::model_host_bytes, &Workload::host_bytes},
    {metrics::model_host_data_bytes, &Workload::host_data_bytes},
    {metrics::model_atomic_passes, &Workload::atomic_passes},
    {metrics::model_atomic_lines, &Workload::atomic_lines},
    {metrics::model_busiest_line_cycles, &Workload::busiest_line_cycles},
    {metrics::model_spilled_bytes, &Workload::spilled_bytes},
    {metrics::model_phase_stretch, &Workload::phase_stretch},
    {metrics::model_path_cycles, &Workload::path_cycles},
    {metrics::model_path_l2_trips, &Workload::path_l2_trips},
    {metrics::model_path_dram_trips, &Workload::path_dram_trips},
    {metrics::model_path_host_trips, &Workload::path_host_trips},
    {metrics::model_path_barriers, &Workload::path_barriers},
    {metrics::model_longest_path, &Workload::longest_path},
    {metrics::model_heaviest_block, &Workload::heaviest_block},
    {metrics::model_least_ns, &Workload::least_ns},
};

}  // namespace

std::span<const WorkloadField> workload_fields() { return fields_of_workload; }

}  // namespace wg::sim
