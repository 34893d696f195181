#include "capture/sim/core/transfers.h"

#include <cstring>

#include "capture/sim/core/allocator.h"

namespace wg::capture {
namespace {

using record::Direction;
using record::Memory;

// The bus is not among a GPU's attributes: these are typical of PCIe 4.0 x16.
constexpr double transfer_latency_ns = 1200;
constexpr double pinned_bytes_per_ns = 24;
constexpr double pageable_bytes_per_ns = 10;
constexpr double attainable_dram_share = 0.9;

// From the first byte of a region to its last.
uint64_t span_of(const Region& region, const Extent& extent) {
  require(extent.rows == 1 || region.row_pitch >= extent.row_bytes, cudaErrorInvalidPitchValue);
  uint64_t rows = 0;
  uint64_t slices = 0;
  uint64_t span = 0;
  require(!__builtin_mul_overflow(extent.rows - 1, region.row_pitch, &rows) &&
          !__builtin_mul_overflow(extent.slices - 1, region.slice_pitch, &slices) &&
          !__builtin_add_overflow(rows, slices, &span) && !__builtin_add_overflow(span, extent.row_bytes, &span));
  require(extent.slices == 1 || region.slice_pitch >= rows + extent.row_bytes);
  return span;
}

Region checked_region(const sim::DeviceMemory& memory, Region region, const Extent& extent, bool must_be_known) {
  const uint64_t span = span_of(region, extent);
  const auto allocation = memory.find(region.address);
  require(region.address != 0 && (allocation ? allocation->holds(region.address, span) : !must_be_known));
  if (region.memory == Memory::array) return region;
  region.memory = allocation ? recorded_kind(allocation->kind) : Memory::pageable;
  return region;
}

bool is_empty(const Extent& extent) { return extent.row_bytes == 0 || extent.rows == 0 || extent.slices == 0; }

bool is_on_host(Memory memory) { return memory == Memory::pageable || memory == Memory::pinned; }

Direction direction_of(const CopyCommand& copy) {
  if (copy.between_devices) return Direction::peer;
  if (is_on_host(copy.from.memory)) {
    return is_on_host(copy.to.memory) ? Direction::host_to_host : Direction::host_to_device;
  }
  return is_on_host(copy.to.memory) ? Direction::device_to_host : Direction::device_to_device;
}

double bytes_per_ns(const record::Transfer& transfer, const gpu::Gpu& gpu) {
  if (transfer.source == Memory::pageable || transfer.destination == Memory::pageable) return pageable_bytes_per_ns;
  if (transfer.source == Memory::pinned || transfer.destination == Memory::pinned ||
      transfer.direction == Direction::peer)
    return pinned_bytes_per_ns;
  return attainable_dram_share * gpu.dram_bytes_per_second() / 1e9 / (transfer.direction == Direction::set ? 1 : 2);
}

std::byte* row_of(const Region& region, uint64_t index, const Extent& extent) {
  return sim::host_pointer(region.address + index / extent.rows * region.slice_pitch +
                           index % extent.rows * region.row_pitch);
}

}  // namespace

CopyCommand checked_copy(const sim::DeviceMemory& memory, Region to, Region from, Extent extent, cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (is_empty(extent)) return {to, from, {0}};
  const bool within_device = kind == cudaMemcpyDeviceToDevice;
  return {checked_region(memory, to, extent, within_device || kind == cudaMemcpyHostToDevice),
          checked_region(memory, from, extent, within_device || kind == cudaMemcpyDeviceToHost), extent};
}

FillCommand checked_fill(const sim::DeviceMemory& memory, FillCommand fill) {
  if (is_empty(fill.extent)) return {fill.to, {0}};
  fill.to = checked_region(memory, fill.to, fill.extent, true);
  return fill;
}

uint64_t TransferRunner::run(const CopyCommand& copy, const Source& source, uint64_t ready) {
  const Extent& extent = copy.extent;
  if (device_.fault != cudaSuccess || is_empty(extent)) return ready;
  for (uint64_t row = 0; row < extent.rows * extent.slices; ++row) {
    std::memmove(row_of(copy.to, row, extent), row_of(copy.from, row, extent), extent.row_bytes);
  }
  return place_and_record({.bytes = extent.bytes(),
                           .direction = direction_of(copy),
                           .source = copy.from.memory,
                           .destination = copy.to.memory},
                          source, ready);
}

uint64_t TransferRunner::run(const FillCommand& fill, const Source& source, uint64_t ready) {
  const Extent& extent = fill.extent;
  if (device_.fault != cudaSuccess || is_empty(extent)) return ready;
  for (uint64_t row = 0; row < extent.rows * extent.slices; ++row) {
    std::byte* start = row_of(fill.to, row, extent);
    if (fill.value_bytes == 1) {
      std::memset(start, static_cast<int>(fill.value), extent.row_bytes);
      continue;
    }
    for (uint64_t at = 0; at < extent.row_bytes; at += fill.value_bytes) {
      std::memcpy(start + at, &fill.value, fill.value_bytes);
    }
  }
  return place_and_record({.bytes = extent.bytes(), .direction = Direction::set, .destination = fill.to.memory}, source,
                          ready);
}

uint64_t TransferRunner::place_and_record(record::Transfer transfer, const Source& source, uint64_t ready) {
  const Direction direction = transfer.direction;
  uint64_t& free_at = free_at_[direction == Direction::host_to_device   ? 0
                               : direction == Direction::device_to_host ? 1
                                                                        : 2];
  transfer.start = std::max(ready, free_at);
  transfer.end = free_at = transfer.start + static_cast<uint64_t>(transfer_latency_ns +
                                                                  transfer.bytes / bytes_per_ns(transfer, device_.gpu));
  transfer.correlation = source.key.correlation;
  transfer.device = device_.ordinal;
  transfer.context = device_.context_id;
  transfer.stream = source.stream;
  device_.session.writer.append(transfer);
  return transfer.end;
}

}  // namespace wg::capture
