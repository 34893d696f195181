#include "import/sqlite/cupti_rows.h"

namespace wg::import {
namespace {

std::string_view word_at(std::span<const std::string_view> words, int64_t index) {
  return static_cast<uint64_t>(index) < words.size() ? words[index] : "";
}

}  // namespace

Event event_in(const Row& row, int64_t pid) {
  return {.pid = pid,
          .start = row["start"],
          .end = row["end"],
          .correlation = row["correlationId"],
          .device = row["deviceId"],
          .context = row["contextId"],
          .stream = row["streamId"]};
}

KernelRun kernel_in(const Row& row, std::string_view name) {
  return {.name = name,
          .grid = {row["gridX"], row["gridY"], row["gridZ"]},
          .block = {row["blockX"], row["blockY"], row["blockZ"]},
          .registers_per_thread = row["registersPerThread"],
          .static_shared_bytes = row["staticSharedMemory"],
          .dynamic_shared_bytes = row["dynamicSharedMemory"],
          .local_bytes_per_thread = row["localMemoryPerThread"]};
}

std::string_view direction_of(int64_t copy_kind) {
  // Arrays are on the device.
  static constexpr std::string_view directions[] = {"",
                                                    "host_to_device",
                                                    "device_to_host",
                                                    "host_to_device",
                                                    "device_to_host",
                                                    "device_to_device",
                                                    "device_to_device",
                                                    "device_to_device",
                                                    "device_to_device",
                                                    "host_to_host",
                                                    "peer"};
  return word_at(directions, copy_kind);
}

std::string_view memory_of(Maybe memory_kind) {
  // The last two are variables declared __device__ and __managed__.
  static constexpr std::string_view kinds[] = {"",      "pageable", "pinned", "device",
                                               "array", "managed",  "device", "managed"};
  return word_at(kinds, memory_kind.value_or(0));
}

void read_attributes(const Row& row, std::span<const AttributeColumn> columns, report::Device& device) {
  for (const auto& [column, attribute, scale] : columns) {
    if (const Maybe value = row[column]) device.attributes[attribute] = static_cast<double>(*value) * scale;
  }
}

}  // namespace wg::import
