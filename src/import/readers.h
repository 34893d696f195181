// One reader for each format. To add one, declare it here and recognise the format in import.cpp.
#pragma once

#include "import/input.h"
#include "import/sink.h"
#include "import/sqlite/foreign_database.h"

namespace wg::import {

// A device's attribute, and what each tool calls it.
struct AttributeNames {
  const char *ours, *nvprof, *nsys, *pytorch;
  uint32_t nsys_field, old_nsys_field;  // In a .nsys-rep, and in a .qdrep from before 2021. 0 for none.
};

inline constexpr AttributeNames attribute_names[] = {
    {"compute_capability_major", "computeCapabilityMajor", "computeMajor", "computeMajor", 41, 22},
    {"compute_capability_minor", "computeCapabilityMinor", "computeMinor", "computeMinor", 42, 23},
    {"multiprocessor_count", "numMultiprocessors", "smCount", "numSms", 14, 9},
    {"clock_rate", "coreClockRate", "", "", 0, 7},
    {"l2_cache_size", "l2CacheSize", "l2CacheSize", "", 10, 5},
    {"total_memory", "globalMemorySize", "totalMemory", "totalGlobalMem", 11, 0},
    {"max_warps_per_multiprocessor", "maxWarpsPerMultiprocessor", "maxWarpsPerSm", "", 32, 11},
    {"max_blocks_per_multiprocessor", "maxBlocksPerMultiprocessor", "maxBlocksPerSm", "", 33, 12},
    {"max_registers_per_multiprocessor", "maxRegistersPerMultiprocessor", "maxRegistersPerSm", "regsPerMultiprocessor",
     29, 28},
    {"max_shared_memory_per_multiprocessor", "maxSharedMemoryPerMultiprocessor", "maxShmemPerSm",
     "sharedMemPerMultiprocessor", 28, 27},
    {"max_shared_memory_per_block_optin", "", "maxShmemPerBlockOptin", "sharedMemPerBlockOptin", 27, 0},
};

void read_ncu_report(const std::string& path, Sink& sink);
void read_nsys_report(const std::string& path, Sink& sink);  // Not a compressed file.
void read_nvprof(ForeignDatabase& database, Sink& sink);
void read_nsys(ForeignDatabase& database, Sink& sink);

// Text has no signature, so these return false if it turns out to be something else.
bool read_ncu_csv(const std::string& path, Sink& sink);
bool read_ncu_text(const std::string& path, Sink& sink);
bool read_nvprof_log(const std::string& path, Sink& sink);
bool read_pytorch_trace(Input& input, Sink& sink);

}  // namespace wg::import
