#pragma once

#include <string_view>

#include "report/database.h"

namespace wg::report {

// What the marks of a GPU's own track stand for. Each is an unbroken stretch of time, and names the event that began
// it.
enum class GpuState {
  busy,        // Some kernel or copy runs.
  overlapped,  // A collective runs, and so does another kernel.
  exposed,     // A collective runs, and no other kernel.
};
constexpr auto names_of(GpuState) { return enum_names("busy", "overlapped", "exposed"); }

// Adds the tables `gpu_track` and `gpu_tile` to that schema, from the tiles of the streams.
void write_gpu_tracks(const Database& database, std::string_view schema);

}  // namespace wg::report
