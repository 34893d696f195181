#include "sim/texture/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/ops/float_formats.h"

namespace wg::sim {
namespace {

constexpr int64_t outside = -1;
constexpr uint32_t faces_of_cube = 6;

// Baseline x86-64 makes std::floor a library call.
int64_t whole_part(double position) {
  constexpr double far = 1e15;
  position = position < far && position > -far ? position : position > 0 ? far : position < 0 ? -far : 0;
  const auto truncated = static_cast<int64_t>(position);
  return truncated - (position < truncated ? 1 : 0);
}

// The texture unit keeps eight bits of a fraction.
float weight_for(double fraction) {
  return static_cast<float>(std::clamp<int64_t>(whole_part(fraction * 256 + 0.5), 0, 256)) / 256;
}

int64_t index_within(int64_t index, int64_t size, AddressMode mode) {
  if (index >= 0 && index < size) return index;
  if (mode == AddressMode::border) return outside;
  if (mode == AddressMode::clamp) return std::clamp<int64_t>(index, 0, size - 1);
  const int64_t period = mode == AddressMode::wrap ? size : 2 * size;
  const int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

// The one or two texels along an axis.
struct AxisTaps {
  std::array<int64_t, 2> index{};
  std::array<float, 2> weight{1, 0};
  uint32_t count = 1;
};

AxisTaps along(double position, uint32_t size, AddressMode mode, bool blends) {
  if (!blends) return {{index_within(whole_part(position), size, mode)}};
  const int64_t first = whole_part(position - 0.5);
  const float second = weight_for(position - 0.5 - first);
  return {{index_within(first, size, mode), index_within(first + 1, size, mode)}, {1 - second, second}, 2};
}

// The face that a direction points at becomes a layer.
Lookup on_face(Lookup lookup) {
  const auto [x, y, z] = lookup.at;
  const uint32_t axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2 : std::abs(y) >= std::abs(x) ? 1 : 0;
  const double major = lookup.at[axis];
  const uint32_t face = 2 * axis + (major < 0 ? 1 : 0);
  const std::array<std::array<double, 2>, faces_of_cube> across{
      {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}};
  lookup.at = {(across[face][0] / std::abs(major) + 1) / 2, (across[face][1] / std::abs(major) + 1) / 2};
  lookup.layer = lookup.layer * faces_of_cube + face;
  lookup.dimensions = 2;
  return lookup;
}

void add_level(Taps& taps, const Texture& texture, const Lookup& lookup, const TexelGrid& grid, float weight) {
  const bool blends = lookup.gathers || (texture.blends_texels && !lookup.is_exact);
  const bool scales = lookup.is_cube || (texture.normalized_coordinates && !lookup.is_exact);
  std::array<AxisTaps, 3> axes;
  axes[2].index[0] = std::min(lookup.layer, grid.size[2] - 1);
  for (uint32_t axis = 0; axis < lookup.dimensions; ++axis) {
    const double position = scales ? lookup.at[axis] * grid.size[axis] : lookup.at[axis];
    axes[axis] =
        along(position, grid.size[axis], lookup.is_cube ? AddressMode::clamp : texture.address_modes[axis], blends);
  }
  const auto& [x, y, z] = axes;
  for (uint32_t k = 0; k < z.count; ++k) {
    for (uint32_t j = 0; j < y.count; ++j) {
      for (uint32_t i = 0; i < x.count; ++i) {
        const bool is_border = x.index[i] == outside || y.index[j] == outside || z.index[k] == outside;
        const uint64_t offset =
            z.index[k] * grid.slice_pitch() + y.index[j] * grid.row_pitch + x.index[i] * texture.format.bytes();
        taps.list[taps.count++] = {is_border ? 0 : grid.address + offset,
                                   weight * x.weight[i] * y.weight[j] * z.weight[k]};
      }
    }
  }
}

float from_srgb(float value) { return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F); }

uint32_t channel_from(const Texture& texture, const std::byte* bytes, bool is_colour) {
  const auto& [kind, channels, channel_bytes] = texture.format;
  uint32_t bits = 0;
  if (channel_bytes == sizeof bits) return std::memcpy(&bits, bytes, sizeof bits), bits;
  std::memcpy(&bits, bytes, channel_bytes);
  if (kind == TexelFormat::Kind::real) return std::bit_cast<uint32_t>(static_cast<float>(decode_float(binary16, bits)));
  const bool is_signed = kind == TexelFormat::Kind::signed_integer;
  const uint32_t spare_bits = 32 - 8 * channel_bytes;
  const int32_t value = is_signed ? static_cast<int32_t>(bits << spare_bits) >> spare_bits : static_cast<int32_t>(bits);
  if (!texture.normalized_values) return value;
  const float real = std::max(-1.0F, static_cast<float>(value) / (UINT32_MAX >> (spare_bits + (is_signed ? 1 : 0))));
  return std::bit_cast<uint32_t>(texture.srgb && is_colour ? from_srgb(real) : real);
}

}  // namespace

bool reads_nearest(const Texture& texture, const Lookup& lookup) {
  return texture.levels.size() == 1 && !lookup.is_cube && !lookup.gathers &&
         (lookup.is_exact || !texture.blends_texels);
}

void step_along(const Texture& texture, const Lookup& lookup, uint32_t axis, const void* coordinates,
                std::span<uint64_t> addresses) {
  const TexelGrid& grid = texture.levels[0];
  const int64_t size = grid.size[axis];
  const uint64_t stride = axis == 0 ? texture.format.bytes() : axis == 1 ? grid.row_pitch : grid.slice_pitch();
  const double scale = texture.normalized_coordinates ? size : 1;
  for (size_t i = 0; i < addresses.size(); ++i) {
    const int64_t given = lookup.is_exact ? static_cast<const int32_t*>(coordinates)[i]
                                          : whole_part(static_cast<const float*>(coordinates)[i] * scale);
    const int64_t index = given >= 0 && given < size ? given : index_within(given, size, texture.address_modes[axis]);
    addresses[i] = index == outside || addresses[i] == 0 ? 0 : addresses[i] + index * stride;
  }
}

void find_taps(const Texture& texture, const Lookup& given, Taps& taps) {
  const Lookup lookup = given.is_cube ? on_face(given) : given;
  taps.count = 0;
  if (texture.levels.size() == 1) return add_level(taps, texture, lookup, texture.levels[0], 1);
  const float allowed =
      std::fmax(texture.lowest_level, std::fmin(lookup.level + texture.level_bias, texture.highest_level));
  const float level =
      lookup.gathers ? 0 : std::fmin(std::fmax(allowed, 0), static_cast<float>(texture.levels.size() - 1));
  const auto first = static_cast<size_t>(texture.blends_levels ? level : std::round(level));
  const float share_of_next = texture.blends_levels ? weight_for(level - first) : 0;
  add_level(taps, texture, lookup, texture.levels[first], 1 - share_of_next);
  if (share_of_next > 0) add_level(taps, texture, lookup, texture.levels[first + 1], share_of_next);
}

Texel texel_from(const Texture& texture, const std::byte* bytes) {
  const bool gives_reals = texture.normalized_values || texture.format.kind == TexelFormat::Kind::real;
  Texel texel{};
  for (uint32_t channel = 0; channel < texture.format.channels; ++channel) {
    const float border = texture.border[channel];
    texel[channel] = bytes != nullptr
                         ? channel_from(texture, bytes + channel * texture.format.channel_bytes, channel < 3)
                     : gives_reals ? std::bit_cast<uint32_t>(border)
                                   : static_cast<uint32_t>(std::llround(border));
  }
  return texel;
}

}  // namespace wg::sim
