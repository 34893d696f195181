// GPUs as text: a header row with the columns of data/gpus.tsv, then a row for each GPU.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/gpu.h"

namespace wg::gpu {

// This is what Options::simulated_gpu holds, and a start for a user's own file.
std::string to_text(const Gpu& gpu);

// Cells may be separated by tabs, commas, semicolons or bars. Both throw std::runtime_error, which names the line.
Gpu from_text(std::string_view text);
std::vector<Gpu> all_from_text(std::string_view text);

}  // namespace wg::gpu
