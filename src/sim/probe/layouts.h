// Tries paddings and swizzles of a shared array on the addresses that a block used.
#pragma once

#include <optional>
#include <vector>

#include "sim/observer.h"

namespace wg::sim {

struct SharedRequest {
  PerLane<uint32_t> addresses{};
  Mask lanes = 0;
  uint32_t bytes = 0;       // For each lane.
  uint32_t part_bytes = 0;  // Less than `bytes` where ptxas merged neighbours, which it does only if they stay so.
  AccessKind kind = AccessKind::load;
  const PtxSite* site = nullptr;
  double weight = 1;  // How many requests it stands for.
};

struct SharedArray {
  uint32_t begin = UINT32_MAX;
  uint32_t end = 0;
  uint32_t alignment = 1;        // That its widest access needs.
  bool needs_even_rows = false;  // wmma takes only the distance between rows.
  bool is_fixed = false;         // Hardware other than the threads goes by its layout.
  std::vector<SharedRequest> requests;
};

// After every `period` bytes, `bytes` are left unused.
struct Padding {
  uint32_t period;
  uint32_t bytes;

  uint32_t place_of(uint32_t offset) const { return offset + offset / period * bytes; }
  uint32_t piece_bytes() const { return period | bytes; }  // Its lowest bit is what stays aligned and together.
};

// Within each `period`, pieces of `unit` bytes change places, in a pattern that repeats after `rows` periods.
struct Swizzle {
  uint32_t period;
  uint32_t unit;
  uint32_t rows;

  uint32_t place_of(uint32_t offset) const { return offset ^ (offset / period % rows * unit); }
  uint32_t piece_bytes() const { return unit; }
};

template <class Layout>
struct Tried {
  Layout layout;
  double wavefronts;  // As a share of those today.
};

// The best of each kind, if it helps at all. Both keep the array's alignment.
struct Layouts {
  std::optional<Tried<Padding>> padding;
  std::optional<Tried<Swizzle>> swizzle;
};

Layouts best_layouts(const SharedArray& array);

}  // namespace wg::sim
