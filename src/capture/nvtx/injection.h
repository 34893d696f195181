// NVTX 3 handlers for both guest libraries. Each exports InitializeInjectionNvtx2 and forwards it to inject().
#pragma once

#include <cstdint>
#include <optional>

#include "record/launch_filter.h"
#include "record/writer.h"

namespace wg::nvtx {

// Where a range goes, and the time on the guest's clock.
struct Sink {
  record::Writer& writer;
  record::LaunchFilter& filter;
  uint64_t time;
};

// Called at every event, on the program's thread and perhaps before CUDA starts. Empty if nothing is being recorded.
// A child of fork must answer with a Writer at a new address: the ranges that it inherits are then left alone.
using SinkSource = std::optional<Sink> (*)();

using ExportTableGetter = const void* (*)(uint32_t id);

// Fills in the tables of one copy of NVTX; each shared object has its own. Returns what InitializeInjectionNvtx2 must.
int inject(ExportTableGetter get_export_table, SinkSource source) noexcept;

}  // namespace wg::nvtx
