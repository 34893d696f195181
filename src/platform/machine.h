// The machine and the user's account.
#pragma once

#include <string>

namespace wg::platform {

std::string host_name();

// Where warpglass keeps files between runs, private to the user. Creates it, or throws std::system_error.
std::string cache_folder();

// Whether there is an NVIDIA GPU at all, usable or not. `root` stands for "/".
bool has_nvidia_gpu(const std::string& root = "/");

// Whether the loader can find NVIDIA's driver library, or the toolkit's stub of it.
bool has_cuda_driver();

bool in_container();

}  // namespace wg::platform
