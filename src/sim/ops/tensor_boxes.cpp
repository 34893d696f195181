#include "sim/ops/tensor_boxes.h"

#include "base/format.h"
#include "sim/exec/worker.h"

namespace wg::sim {
namespace {

using Coordinates = std::array<int64_t, TensorMap::most_dimensions>;

constexpr uint32_t box_alignment = 128;
constexpr uint32_t longest_box_side = 256, most_box_pixels = 1024;
constexpr uint16_t nan_of_every_type = 0x7ff7;

ptx::Type type_of_elements(TensorElement element) {
  constexpr std::array types{ptx::u8,  ptx::u16, ptx::u32, ptx::s32,  ptx::u64, ptx::s64, ptx::f16,
                             ptx::f32, ptx::f32, ptx::f64, ptx::bf16, ptx::f32, ptx::f32};
  return types[static_cast<size_t>(element)];
}

class BoxCopy {
 public:
  BoxCopy(const Op* op, Warp& warp, uint32_t issuer, const TensorBox& box, const BulkRoute& route)
      : op_(op), warp_(warp), issuer_(issuer), box_(box), route_(route), mover_(op, warp, issuer, route_) {
    read_map();
    check_support();
    check_box();
    const ptx::Type type = type_of_elements(map_.element);
    if (route_.reduction) route_.reduction->type = type;
    require(!route_.reduction || is_update_of(route_.reduction->update, type), FaultKind::trap,
            "the tensor map's type does not have this reduction");
    route_.fill = map_.fills_with_nan ? nan_of_every_type : 0;
    route_.rounds_to_tf32 = loads() && map_.element >= TensorElement::tf32;
  }

  uint32_t run() {
    Coordinates at{};
    std::copy_n(box_.start.begin(), box_.dimensions, at.begin());
    if (box_.mode == BoxMode::tile) add_tile(at, box_.dimensions - 1);
    if (box_.mode == BoxMode::im2col) add_pixels(at);
    for (size_t row = 1; box_.mode == BoxMode::four_rows && row <= 4; ++row) add_row({at[0], box_.start[row]});
    mover_.flush();
    return rows_ * row_bytes();
  }

 private:
  bool loads() const { return route_.from == ptx::Space::global; }
  uint32_t element_bytes() const { return bits_of(map_.element) / 8; }
  uint32_t row_bytes() const { return map_.box[0] * element_bytes(); }

  void require(bool condition, FaultKind kind, std::string_view problem) const {
    if (!condition) fail(op_, warp_, lane_bit(issuer_), kind, std::string(problem));
  }

  void read_map() {
    constexpr uint32_t part = 32;
    require(box_.map % TensorMap::alignment == 0, FaultKind::misaligned_address,
            "a tensor map must be aligned to 64 bytes");
    for (uint32_t at = 0; at < sizeof map_; at += part)
      std::memcpy(reinterpret_cast<char*>(&map_) + at, locate_bytes(op_, warp_, issuer_, box_.map + at, part), part);
    require_our_map(op_, warp_, issuer_, map_);
  }

  void check_support() const {
    using enum FaultKind;
    require(map_.interleave == 0, unsupported, "the simulator cannot copy a tensor with an interleaved layout");
    require(map_.element < TensorElement::b4x16, unsupported,
            "the simulator cannot copy a tensor of 4-bit or 6-bit elements");
    require(map_.swizzle < TensorSwizzle::in_96_bytes && map_.atom != SwizzleAtom::of_32_bytes_flipped, unsupported,
            "the simulator cannot copy a tensor with a 96-byte or a flipping swizzle");
  }

  // Device code may have put anything in the map.
  void check_box() const {
    using enum FaultKind;
    const bool is_im2col = box_.mode == BoxMode::im2col;
    require(map_.highest_dimension + 1U == box_.dimensions && (map_.is_im2col != 0) == is_im2col, trap,
            "the tensor map has another rank or mode than the instruction");
    uint64_t bytes = element_bytes();
    for (uint32_t dimension = 0; dimension < (is_im2col ? 2 : box_.dimensions); ++dimension) {
      const uint32_t side = map_.box[dimension], step = dimension == 0 || is_im2col ? 1 : map_.steps[dimension];
      require(side > 0 && side <= (is_im2col ? most_box_pixels : longest_box_side) && step > 0, trap,
              "the tensor map's box has a side that is out of range");
      bytes *= (side + step - 1) / step;
    }
    require(bytes <= warp_.shared_bytes, illegal_address,
            "the tensor map's box is larger than the block's shared memory");
    require(row_bytes() % piece_bytes == 0 && (map_.swizzle_bytes() == 0 || row_bytes() <= map_.swizzle_bytes()), trap,
            "a row of the tensor map's box must be a multiple of 16 bytes, and no longer than its swizzle");
    require(box_.shared % box_alignment == 0, misaligned_address,
            "a tensor copy's shared memory must be aligned to 128 bytes");
    require(int64_t{box_.start[0]} * element_bytes() % piece_bytes == 0, misaligned_address,
            "a tensor copy must start at a multiple of 16 bytes along the innermost dimension");
    require(loads() || std::ranges::min(box_.start) >= 0, trap,
            "a tensor copy to global memory starts at a negative coordinate");
  }

  void add_tile(Coordinates at, uint32_t dimension) {
    if (dimension == 0) return add_row(at);
    for (const int64_t end = at[dimension] + map_.box[dimension]; at[dimension] < end;
         at[dimension] += map_.steps[dimension])
      add_tile(at, dimension - 1);
  }

  // The filter's corner goes through the bounding box of one image after another.
  void add_pixels(Coordinates corner) {
    const uint32_t images = box_.dimensions - 1;
    for (uint32_t pixel = 0; pixel < map_.box[1]; ++pixel) {
      Coordinates at = corner;
      for (uint32_t dimension = 1; dimension < images; ++dimension) at[dimension] += box_.offsets[dimension - 1];
      add_row(at);
      uint32_t dimension = 1;
      for (; dimension < images; ++dimension) {
        corner[dimension] += map_.steps[dimension];
        if (corner[dimension] < static_cast<int64_t>(map_.sizes[dimension] + map_.upper_corner[dimension - 1])) break;
        corner[dimension] = map_.lower_corner[dimension - 1];
      }
      if (dimension == images) ++corner[images];
    }
  }

  // The number of a 128-byte line, by the address and not by the box, says how its pieces are exchanged.
  uint32_t swizzled(uint32_t address) const {
    if (map_.swizzle == TensorSwizzle::none) return address;
    const uint32_t atom = map_.atom == SwizzleAtom::of_16_bytes ? 16 : map_.atom == SwizzleAtom::of_32_bytes ? 32 : 64;
    return address ^ (address / 128 * atom & (map_.swizzle_bytes() - 1));
  }

  void add_row(const Coordinates& at) {
    const uint32_t size = element_bytes(), bytes = row_bytes();
    uint64_t global = map_.address;
    bool is_inside = true;
    for (uint32_t dimension = 1; dimension < box_.dimensions; ++dimension) {
      is_inside &= static_cast<uint64_t>(at[dimension]) < map_.sizes[dimension];
      global += at[dimension] * map_.strides[dimension - 1];
    }
    // A row takes up the whole width of its swizzle.
    const uint32_t shared = box_.shared + rows_++ * std::max(bytes, map_.swizzle_bytes());
    const uint64_t first = at[0] * size, end = is_inside ? map_.sizes[0] * size : 0;
    for (uint32_t piece = 0; piece < bytes; piece += piece_bytes) {
      const uint32_t place = swizzled(shared + piece);
      const bool is_cut = first + piece < end && end - (first + piece) < piece_bytes;
      for (uint32_t within = 0, part = is_cut ? size : piece_bytes; within < piece_bytes; within += part) {
        const uint64_t offset = first + piece + within;
        if (loads()) mover_.add(place + within, offset < end ? std::optional(global + offset) : std::nullopt, part);
        if (!loads() && offset < end) mover_.add(global + offset, place + within, part);
      }
    }
  }

  const Op* op_;
  Warp& warp_;
  uint32_t issuer_;
  const TensorBox& box_;
  BulkRoute route_;
  PieceMover mover_;
  TensorMap map_;
  uint32_t rows_ = 0;
};

}  // namespace

uint32_t copy_box(const Op* op, Warp& warp, uint32_t issuer, const TensorBox& box, const BulkRoute& route) {
  return BoxCopy(op, warp, issuer, box, route).run();
}

void require_our_map(const Op* op, const Warp& warp, uint32_t lane, const TensorMap& map) {
  if (map.mark == TensorMap::our_mark) return;
  if (warp.block->grid.memory.source != nullptr) {
    fail(op, warp, lane_bit(lane), FaultKind::unsupported,
         "the simulator cannot read a tensor map that a real driver made, whose format is private");
  }
  fail(op, warp, lane_bit(lane), FaultKind::trap, "the instruction's tensor map was never encoded");
}

}  // namespace wg::sim
