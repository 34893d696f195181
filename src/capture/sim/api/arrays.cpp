// CUDA arrays, plain and mipmapped.
#include "capture/sim/api/arrays.h"

#include <bit>

#include "capture/sim/api/entries.h"

namespace wg::capture {
namespace {

constexpr size_t max_array_side = 131072;
constexpr unsigned cube_faces = 6;

cudaChannelFormatDesc describe_channels(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

void create_array(Call& call, cudaArray_t* array, const cudaChannelFormatDesc* channels, cudaExtent extent,
                  unsigned flags) {
  require(array != nullptr && extent.width != 0 &&
          std::max({extent.width, extent.height, extent.depth}) <= max_array_side);
  if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) call.unsupported("for a sparse array");
  const bool is_layered = (flags & cudaArrayLayered) != 0;
  require(is_layered ? extent.depth != 0 : extent.depth == 0 || extent.height != 0);
  if ((flags & cudaArrayCubemap) != 0) {
    require(extent.width == extent.height &&
            (is_layered ? extent.depth % cube_faces == 0 : extent.depth == cube_faces));
  }
  const sim::TexelFormat format = format_of(call, checked(channels));
  const auto side = [](size_t given) { return static_cast<uint32_t>(std::max<size_t>(1, given)); };
  sim::TexelGrid grid{0, {side(extent.width), side(extent.height), side(extent.depth)}, extent.width * format.bytes()};
  const Allocator::Block block{grid.slice_pitch() * grid.size[2], sim::MemoryKind::device};
  grid.address = address_of(call.context().allocator.allocate(block, call.correlation));
  *array = const_cast<cudaArray_t>(call.machine().arrays.add({*channels, extent, flags, format, grid}));
  call.spend(cost::allocation);
}

void create_flat_array(Call& call, cudaArray_t* array, const cudaChannelFormatDesc* channels, size_t width,
                       size_t height, unsigned flags) {
  create_array(call, array, channels, {width, height, 0}, flags);
}

void create_described_array(Call& call, cudaArray_t* array, const CUDA_ARRAY3D_DESCRIPTOR* description) {
  const auto& [width, height, depth, format, count, flags] = checked(description);
  const cudaChannelFormatDesc channels = channels_of(call, format, count);
  create_array(call, array, &channels, {width, height, depth}, flags);
}

void create_described_flat_array(Call& call, cudaArray_t* array, const CUDA_ARRAY_DESCRIPTOR* description) {
  const auto& [width, height, format, count] = checked(description);
  const CUDA_ARRAY3D_DESCRIPTOR flat{width, height, 0, format, count, 0};
  create_described_array(call, array, &flat);
}

void destroy_array(Call& call, cudaArray_t array) {
  if (array == nullptr) return;
  Machine& machine = call.machine();
  const uint64_t address = machine.arrays[array].grid.address;
  machine.arrays.remove(array);
  const std::shared_ptr<Context> owner = machine.owner_of(address);
  require(owner != nullptr, cudaErrorInvalidResourceHandle);
  owner->free(sim::host_pointer(address), call.correlation);
  call.spend(cost::allocation);
}

void get_array_info(Call& call, cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags,
                    cudaArray_t handle) {
  const Array& array = call.machine().arrays[handle];
  if (channels != nullptr) *channels = array.channels;
  if (extent != nullptr) *extent = array.extent;
  if (flags != nullptr) *flags = array.flags;
}

void get_array_channels(Call& call, cudaChannelFormatDesc* channels, cudaArray_t array) {
  checked(channels) = call.machine().arrays[array].channels;
}

void create_mipmap(Call& call, cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* channels, cudaExtent extent,
                   unsigned wanted_levels, unsigned flags) {
  require(mipmap != nullptr);
  const bool halves_depth = (flags & (cudaArrayLayered | cudaArrayCubemap)) == 0;
  const size_t most_levels =
      std::bit_width(std::max({size_t{1}, extent.width, extent.height, halves_depth ? extent.depth : 0}));
  const auto halve = [](size_t& side) { side = side > 1 ? side / 2 : side; };
  std::vector<cudaArray_t> levels(std::clamp<size_t>(wanted_levels, 1, most_levels));
  for (cudaArray_t& level : levels) {
    create_array(call, &level, channels, extent, flags);
    halve(extent.width);
    halve(extent.height);
    if (halves_depth) halve(extent.depth);
  }
  *mipmap = const_cast<cudaMipmappedArray_t>(call.machine().mipmaps.add(std::move(levels)));
}

void get_mipmap_level(Call& call, cudaArray_t* array, cudaMipmappedArray_t mipmap, unsigned level) {
  const auto& levels = call.machine().mipmaps[mipmap];
  require(level < levels.size());
  checked(array) = levels[level];
}

void destroy_mipmap(Call& call, cudaMipmappedArray_t mipmap) {
  if (mipmap == nullptr) return;
  const std::vector<cudaArray_t> levels = call.machine().mipmaps[mipmap];
  call.machine().mipmaps.remove(mipmap);
  for (cudaArray_t level : levels) destroy_array(call, level);
}

}  // namespace

sim::TexelFormat format_of(const Call& call, const cudaChannelFormatDesc& channels) {
  if (channels.f > cudaChannelFormatKindNone) call.unsupported("for a normalised, planar or compressed format");
  const auto [x, y, z, w, kind] = channels;
  const uint32_t count = y == 0 ? 1 : z == 0 ? 2 : 4;
  const bool is_regular = y == (count > 1 ? x : 0) && z == (count > 2 ? x : 0) && w == z;
  const bool has_size = x == 32 || x == 16 || (x == 8 && kind != cudaChannelFormatKindFloat);
  require(is_regular && has_size && kind != cudaChannelFormatKindNone, cudaErrorInvalidChannelDescriptor);
  return {static_cast<sim::TexelFormat::Kind>(kind), count, static_cast<uint32_t>(x / 8)};
}

cudaChannelFormatDesc channels_of(const Call& call, CUarray_format format, unsigned count) {
  require(count == 1 || count == 2 || count == 4);
  const auto with = [&](int bits, cudaChannelFormatKind kind) {
    return describe_channels(bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, kind);
  };
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8: return with(8, cudaChannelFormatKindUnsigned);
    case CU_AD_FORMAT_UNSIGNED_INT16: return with(16, cudaChannelFormatKindUnsigned);
    case CU_AD_FORMAT_UNSIGNED_INT32: return with(32, cudaChannelFormatKindUnsigned);
    case CU_AD_FORMAT_SIGNED_INT8: return with(8, cudaChannelFormatKindSigned);
    case CU_AD_FORMAT_SIGNED_INT16: return with(16, cudaChannelFormatKindSigned);
    case CU_AD_FORMAT_SIGNED_INT32: return with(32, cudaChannelFormatKindSigned);
    case CU_AD_FORMAT_HALF: return with(16, cudaChannelFormatKindFloat);
    case CU_AD_FORMAT_FLOAT: return with(32, cudaChannelFormatKindFloat);
    default: call.unsupported("for a normalised, planar or compressed format");
  }
}

Entries array_entries() {
  return {
      plain_entry("cudaCreateChannelDesc", describe_channels),
      entry<"cudaMallocArray", create_flat_array>(),
      entry<"cudaMalloc3DArray", create_array>(),
      entry<"cudaFreeArray", destroy_array>(),
      entry<"cudaArrayGetInfo", get_array_info>(),
      entry<"cudaGetChannelDesc", get_array_channels>(),
      entry<"cudaMallocMipmappedArray", create_mipmap>(),
      entry<"cudaGetMipmappedArrayLevel", get_mipmap_level>(),
      entry<"cudaFreeMipmappedArray", destroy_mipmap>(),
      entry<"cuArrayCreate_v2", create_described_flat_array>(),
      entry<"cuArray3DCreate_v2", create_described_array>(),
      entry<"cuArrayDestroy", destroy_array>(),
  };
}

}  // namespace wg::capture
