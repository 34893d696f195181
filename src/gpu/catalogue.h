// The GPUs that can be simulated: those of data/gpus.tsv, or one from a user's file.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gpu/gpu.h"

namespace wg::gpu {

std::span<const Gpu> built_in();

// What --gpu means: a short or full name in any case and spacing, or else a file that describes one GPU. Throws
// std::runtime_error with a message for the user.
Gpu choose(const std::string& name_or_file);

// The oldest default GPU that runs PTX for `architecture` (86 for compute_86), or failing that the newest.
const Gpu& default_for(uint32_t architecture);

}  // namespace wg::gpu
