// The device's attributes, one at a time or as a cudaDeviceProp.
#include <cstring>

#include "capture/sim/api/entries.h"

namespace wg::capture {
namespace {

// CUDA 13 removed fields from the middle of cudaDeviceProp. The program's release may not be that of our headers, so
// each field's place is given for both; 0 where there is none.
struct Property {
  cudaDeviceAttr attribute;
  uint64_t value;
  size_t offset_until_12;
  size_t offset_since_13;
};

// Any other is 0: a feature that the simulated device lacks.
std::vector<Property> properties_of(const Call& call, int ordinal) {
  const gpu::Gpu& gpu = call.gpu();
  return {
      {cudaDevAttrMaxSharedMemoryPerBlock, gpu::default_shared_memory_per_block, 296, 296},
      {cudaDevAttrMaxRegistersPerBlock, gpu::max_registers_per_block, 304, 304},
      {cudaDevAttrWarpSize, gpu::warp_size, 308, 308},
      {cudaDevAttrMaxPitch, INT32_MAX, 312, 312},
      {cudaDevAttrMaxThreadsPerBlock, gpu::max_threads_per_block, 320, 320},
      {cudaDevAttrMaxBlockDimX, gpu::max_block[0], 324, 324},
      {cudaDevAttrMaxBlockDimY, gpu::max_block[1], 328, 328},
      {cudaDevAttrMaxBlockDimZ, gpu::max_block[2], 332, 332},
      {cudaDevAttrMaxGridDimX, gpu::max_grid[0], 336, 336},
      {cudaDevAttrMaxGridDimY, gpu::max_grid[1], 340, 340},
      {cudaDevAttrMaxGridDimZ, gpu::max_grid[2], 344, 344},
      {cudaDevAttrClockRate, gpu.clock_rate, 348, 0},
      {cudaDevAttrTotalConstantMemory, gpu::constant_memory_bytes, 352, 352},
      {cudaDevAttrComputeCapabilityMajor, gpu.compute_capability_major, 360, 360},
      {cudaDevAttrComputeCapabilityMinor, gpu.compute_capability_minor, 364, 364},
      {cudaDevAttrTextureAlignment, gpu::texture_alignment, 368, 368},
      {cudaDevAttrTexturePitchAlignment, gpu::texture_pitch_alignment, 376, 376},
      {cudaDevAttrGpuOverlap, 1, 384, 0},
      {cudaDevAttrMultiProcessorCount, gpu.multiprocessor_count, 388, 384},
      {cudaDevAttrCanMapHostMemory, 1, 400, 392},
      {cudaDevAttrMaxTexture1DWidth, gpu::max_texture_width, 408, 396},
      {cudaDevAttrMaxTexture1DMipmappedWidth, 32768, 412, 400},
      {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28, 416, 0},
      {cudaDevAttrMaxTexture2DWidth, gpu::max_texture_width, 420, 404},
      {cudaDevAttrMaxTexture2DHeight, 65536, 424, 408},
      {cudaDevAttrMaxTexture2DMipmappedWidth, 32768, 428, 412},
      {cudaDevAttrMaxTexture2DMipmappedHeight, 32768, 432, 416},
      {cudaDevAttrMaxTexture2DLinearWidth, gpu::max_texture_width, 436, 420},
      {cudaDevAttrMaxTexture2DLinearHeight, 65000, 440, 424},
      {cudaDevAttrMaxTexture2DLinearPitch, 2097120, 444, 428},
      {cudaDevAttrMaxTexture2DGatherWidth, 32768, 448, 432},
      {cudaDevAttrMaxTexture2DGatherHeight, 32768, 452, 436},
      {cudaDevAttrMaxTexture3DWidth, 16384, 456, 440},
      {cudaDevAttrMaxTexture3DHeight, 16384, 460, 444},
      {cudaDevAttrMaxTexture3DDepth, 16384, 464, 448},
      {cudaDevAttrMaxTexture3DWidthAlt, 8192, 468, 452},
      {cudaDevAttrMaxTexture3DHeightAlt, 8192, 472, 456},
      {cudaDevAttrMaxTexture3DDepthAlt, 32768, 476, 460},
      {cudaDevAttrMaxTextureCubemapWidth, 32768, 480, 464},
      {cudaDevAttrMaxTexture1DLayeredWidth, 32768, 484, 468},
      {cudaDevAttrMaxTexture1DLayeredLayers, 2048, 488, 472},
      {cudaDevAttrMaxTexture2DLayeredWidth, 32768, 492, 476},
      {cudaDevAttrMaxTexture2DLayeredHeight, 32768, 496, 480},
      {cudaDevAttrMaxTexture2DLayeredLayers, 2048, 500, 484},
      {cudaDevAttrMaxTextureCubemapLayeredWidth, 32768, 504, 488},
      {cudaDevAttrMaxTextureCubemapLayeredLayers, 2046, 508, 492},
      {cudaDevAttrMaxSurface1DWidth, 32768, 512, 496},
      {cudaDevAttrMaxSurface2DWidth, gpu::max_texture_width, 516, 500},
      {cudaDevAttrMaxSurface2DHeight, 65536, 520, 504},
      {cudaDevAttrMaxSurface3DWidth, 16384, 524, 508},
      {cudaDevAttrMaxSurface3DHeight, 16384, 528, 512},
      {cudaDevAttrMaxSurface3DDepth, 16384, 532, 516},
      {cudaDevAttrMaxSurface1DLayeredWidth, 32768, 536, 520},
      {cudaDevAttrMaxSurface1DLayeredLayers, 2048, 540, 524},
      {cudaDevAttrMaxSurface2DLayeredWidth, 32768, 544, 528},
      {cudaDevAttrMaxSurface2DLayeredHeight, 32768, 548, 532},
      {cudaDevAttrMaxSurface2DLayeredLayers, 2048, 552, 536},
      {cudaDevAttrMaxSurfaceCubemapWidth, 32768, 556, 540},
      {cudaDevAttrMaxSurfaceCubemapLayeredWidth, 32768, 560, 544},
      {cudaDevAttrMaxSurfaceCubemapLayeredLayers, 2046, 564, 548},
      {cudaDevAttrSurfaceAlignment, gpu::texture_alignment, 568, 552},
      {cudaDevAttrConcurrentKernels, 1, 576, 560},
      {cudaDevAttrPciBusId, call.device(ordinal).ordinal + uint64_t{1}, 584, 568},
      {cudaDevAttrAsyncEngineCount, 2, 600, 584},
      {cudaDevAttrUnifiedAddressing, 1, 604, 588},
      {cudaDevAttrMemoryClockRate, gpu.memory_clock_rate, 608, 0},
      {cudaDevAttrGlobalMemoryBusWidth, gpu.global_memory_bus_width, 612, 592},
      {cudaDevAttrL2CacheSize, gpu.l2_cache_size, 616, 596},
      {cudaDevAttrMaxThreadsPerMultiProcessor, gpu.max_warps_per_multiprocessor * gpu::warp_size, 624, 604},
      {cudaDevAttrStreamPrioritiesSupported, 1, 628, 608},
      {cudaDevAttrGlobalL1CacheSupported, 1, 632, 612},
      {cudaDevAttrLocalL1CacheSupported, 1, 636, 616},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, gpu.max_shared_memory_per_multiprocessor, 640, 624},
      {cudaDevAttrMaxRegistersPerMultiprocessor, gpu.max_registers_per_multiprocessor, 648, 632},
      {cudaDevAttrManagedMemory, 1, 652, 636},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, gpu.single_to_double_precision_perf_ratio, 668, 0},
      {cudaDevAttrConcurrentManagedAccess, 1, 676, 656},
      {cudaDevAttrComputePreemptionSupported, 1, 680, 660},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, 1, 684, 664},
      {cudaDevAttrCooperativeLaunch, 1, 688, 668},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.max_shared_memory_per_block_optin, 696, 672},
      {cudaDevAttrMaxBlocksPerMultiprocessor, gpu.max_blocks_per_multiprocessor, 712, 688},
      {cudaDevAttrReservedSharedMemoryPerBlock, gpu.reserved_shared_memory_per_block, 720, 696},
      {cudaDevAttrHostRegisterSupported, 1, 728, 704},
      {cudaDevAttrMemoryPoolsSupported, 1, 744, 720},
      {cudaDevAttrClusterLaunch, gpu.architecture() >= gpu::hopper, 772, 748},
      {static_cast<cudaDeviceAttr>(CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED), gpu.architecture() >= gpu::hopper,
       0, 0},
      {static_cast<cudaDeviceAttr>(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED), 1, 0, 0},
  };
}

void get_attribute(Call& call, int* value, int attribute, int ordinal) {
  require(value != nullptr && attribute > 0 && attribute < 256);
  *value = 0;
  for (const Property& property : properties_of(call, ordinal)) {
    if (property.attribute == attribute) *value = static_cast<int>(property.value);
  }
}

void get_uuid(Call& call, cudaUUID_t* uuid, int ordinal) {
  std::string_view("warpglass device").copy(checked(uuid).bytes, sizeof uuid->bytes);
  uuid->bytes[sizeof uuid->bytes - 1] = static_cast<char>(call.device(ordinal).ordinal);
}

void get_name(Call& call, char* name, int size, int ordinal) {
  call.device(ordinal);
  require(name != nullptr && size > 0);
  name[call.gpu().name.copy(name, size - 1)] = '\0';
}

void get_total_memory(Call& call, size_t* bytes, int ordinal) {
  call.device(ordinal);
  checked(bytes) = call.gpu().total_memory;
}

void get_compute_capability(Call& call, int* major, int* minor, int ordinal) {
  get_attribute(call, major, cudaDevAttrComputeCapabilityMajor, ordinal);
  get_attribute(call, minor, cudaDevAttrComputeCapabilityMinor, ordinal);
}

template <size_t struct_bytes, size_t Property::*offset_of>
void get_properties(Call& call, cudaDeviceProp* properties, int ordinal) {
  const gpu::Gpu& gpu = call.gpu();
  auto* bytes = reinterpret_cast<std::byte*>(&checked(properties));
  std::memset(bytes, 0, struct_bytes);
  gpu.name.copy(properties->name, sizeof properties->name - 1);
  get_uuid(call, &properties->uuid, ordinal);
  properties->totalGlobalMem = gpu.total_memory;
  for (const Property& property : properties_of(call, ordinal)) {
    // Each value fits an int, which is also the low half of a size_t.
    const size_t offset = property.*offset_of;
    if (offset != 0 && offset < struct_bytes) std::memcpy(bytes + offset, &property.value, sizeof(int));
  }
}

}  // namespace

void add_property_entries(EntryTable& table) {
  table.add<get_attribute, "cudaDeviceGetAttribute", "cuDeviceGetAttribute">();
  table.add<get_properties<728, &Property::offset_until_12>, "cudaGetDeviceProperties">({.before = 13000});
  table.add<get_properties<1032, &Property::offset_until_12>, "cudaGetDeviceProperties_v2">();
  table.add<get_properties<1008, &Property::offset_since_13>, "cudaGetDeviceProperties">({.since = 13000});
  table.add<get_name, "cuDeviceGetName">();
  table.add<get_uuid, "cuDeviceGetUuid", "cuDeviceGetUuid_v2">();
  table.add<get_total_memory, "cuDeviceTotalMem_v2">();
  table.add<get_compute_capability, "cuDeviceComputeCapability">();
}

}  // namespace wg::capture
