#pragma once

#include <memory>

#include "cli/backend.h"

namespace wg::cli {

std::unique_ptr<Backend> make_sim_backend();

}  // namespace wg::cli
