// The variables by which mpirun, srun and torchrun tell a process its rank.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text.h"

namespace wg::record {

struct LauncherVariables {
  const char* rank;
  const char* size;
  const char* job;  // Tells its jobs apart, also within one allocation.
};

// The innermost launcher first: torchrun and mpirun are often started by Slurm, and inherit its variables.
inline constexpr LauncherVariables launchers[] = {
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MPIRUN_ID"},
    {"PMI_RANK", "PMI_SIZE", "PMI_JOBID"},
    // A batch script has SLURM_PROCID too, but only srun's tasks have this size.
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID"},
};

struct Rank {
  uint64_t rank;
  uint64_t size;
  const LauncherVariables* launcher;
};

// `value_of` gives a variable's value, if it is set. Nothing outside a job, or in a job of one.
std::optional<Rank> rank_in(const auto& value_of) {
  for (const LauncherVariables& launcher : launchers) {
    const auto rank = base::parse_number<uint32_t>(value_of(launcher.rank).value_or(""));
    const auto size = base::parse_number<uint32_t>(value_of(launcher.size).value_or(""));
    if (rank && size && *size > 1 && *rank < *size) return Rank{*rank, *size, &launcher};
  }
  return std::nullopt;
}

}  // namespace wg::record
