// How one thread's bulk operations reach memory: in pieces, of which a request has one in each lane.
#pragma once

#include "sim/exec/access.h"
#include "sim/ops/atomic_updates.h"

namespace wg::sim {

constexpr uint32_t piece_bytes = 16;

// `locate`, for pieces. In shared memory their access must be uncounted.
Targets locate_pieces(const Op* op, Warp& warp, const Request& request);

// Counts bytes that reach shared memory without the LSU. The access must be outside_lsu.
void count_async_shared(const Warp& warp, uint32_t access, uint32_t bytes);

// Where a bulk copy goes, and what it does there.
struct BulkRoute {
  ptx::Space to;
  ptx::Space from;
  uint32_t load;  // Accesses.
  uint32_t store;
  std::optional<Atomic> reduction;
  Mask blocks = 0;              // The ranks of a multicast.
  uint16_t byte_mask = 0xffff;  // Of each piece.
  uint16_t fill = 0;            // Repeated where there is no source.
  bool rounds_to_tf32 = false;
};

// Collects the pieces of one copy, and moves them a request at a time.
class PieceMover {
 public:
  PieceMover(const Op* op, Warp& warp, uint32_t issuer, const BulkRoute& route);

  // `bytes` is a power of two.
  void add(uint64_t to, std::optional<uint64_t> from, uint32_t bytes = piece_bytes) {
    if (count_ == warp_size || bytes != to_.bytes) flush();
    to_.bytes = from_.bytes = bytes;
    from_.lanes |= Mask{from.has_value()} << count_;
    from_.addresses[count_] = from.value_or(0);
    to_.addresses[count_++] = to;
  }
  void flush();

 private:
  void write(const Targets& sources, const Targets& destinations) const;
  void write_piece(const std::byte* source, std::byte* destination) const;

  const Op* op_;
  Warp& warp_;
  const BulkRoute& route_;
  Request from_;
  Request to_;
  uint32_t count_ = 0;
};

}  // namespace wg::sim
