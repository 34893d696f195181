#include "sim/ops/bulk_pieces.h"

#include <atomic>

#include "sim/exec/cluster.h"
#include "sim/exec/windows.h"

namespace wg::sim {
namespace {

template <class T>
void reduce_elements(const Atomic& atomic, const std::byte* source, std::byte* destination, uint32_t bytes) {
  for (uint32_t at = 0; at < bytes; at += sizeof(T)) {
    T operand;
    std::memcpy(&operand, source + at, sizeof operand);
    const std::atomic_ref<T> cell(*reinterpret_cast<T*>(destination + at));
    T old = cell.load();
    while (!cell.compare_exchange_weak(old, updated(atomic, old, operand, operand, true))) continue;
  }
}

void round_to_tf32(std::byte* piece, uint32_t bytes) {
  for (uint32_t at = 0; at < bytes; at += sizeof(float)) {
    uint32_t bits;
    std::memcpy(&bits, piece + at, sizeof bits);
    bits = std::isnan(std::bit_cast<float>(bits)) ? 0x7fffe000 : (bits + 0xfff + (bits >> 13 & 1)) >> 13 << 13;
    std::memcpy(piece + at, &bits, sizeof bits);
  }
}

}  // namespace

Targets locate_pieces(const Op* op, Warp& warp, const Request& request) {
  if (request.space != ptx::Space::shared || warp.observer) return locate(op, warp, request);
  Targets targets;
  for (const uint32_t lane : Lanes(request.lanes)) {
    const auto [owner, offset] = warp.block->cluster.resolve(*warp.block, request.addresses[lane]);
    if (uint64_t{offset} + request.bytes > warp.shared_bytes || (offset & (request.bytes - 1)) != 0)
      return locate(op, warp, request);
    targets.pointers[lane] = owner.first_warp().shared + offset;
  }
  return targets;
}

void count_async_shared(const Warp& warp, uint32_t access, uint32_t bytes) {
  constexpr uint32_t wavefront_bytes = gpu::bank_count * gpu::bank_bytes;
  if (bytes > 0) warp.counters.on_shared(access, {(bytes + wavefront_bytes - 1) / wavefront_bytes});
}

PieceMover::PieceMover(const Op* op, Warp& warp, uint32_t issuer, const BulkRoute& route)
    : op_(op),
      warp_(warp),
      route_(route),
      from_(route.from, AccessKind::load, piece_bytes, 0, route.load),
      to_(route.to, route.reduction ? AccessKind::reduction : AccessKind::store, piece_bytes, 0, route.store) {
  from_.issuer = to_.issuer = issuer;
  from_.addresses = to_.addresses = {};
}

void PieceMover::flush() {
  if (count_ == 0) return;
  to_.lanes = lowest_bits(count_);
  const Targets sources = locate_pieces(op_, warp_, from_);
  if (route_.blocks == 0) write(sources, locate_pieces(op_, warp_, to_));
  for (const uint32_t rank : Lanes(route_.blocks)) {
    for (uint64_t& address : to_.addresses) address = address_in_block(rank, address);
    write(sources, locate_pieces(op_, warp_, to_));
  }
  from_.lanes = count_ = 0;
}

void PieceMover::write(const Targets& sources, const Targets& destinations) const {
  if (to_.bytes == piece_bytes && !route_.reduction && route_.byte_mask == 0xffff && !route_.rounds_to_tf32) {
    for_each_lane(from_.lanes, [&](uint32_t lane) {
      std::memmove(destinations.pointers[lane], sources.pointers[lane], piece_bytes);
    });
  } else {
    for (const uint32_t lane : Lanes(from_.lanes)) write_piece(sources.pointers[lane], destinations.pointers[lane]);
  }
  std::array<uint16_t, piece_bytes / 2> fill;
  fill.fill(route_.fill);
  for (const uint32_t lane : Lanes(to_.lanes & ~from_.lanes))
    std::memcpy(destinations.pointers[lane], &fill, to_.bytes);
}

void PieceMover::write_piece(const std::byte* source, std::byte* destination) const {
  if (const std::optional<Atomic>& atomic = route_.reduction) {
    const uint32_t bits = atomic->type.bits;
    const auto reduce = bits == 16   ? reduce_elements<uint16_t>
                        : bits == 32 ? reduce_elements<uint32_t>
                                     : reduce_elements<uint64_t>;
    return reduce(*atomic, source, destination, to_.bytes);
  }
  for (const uint32_t byte : Lanes(route_.byte_mask & lowest_bits(to_.bytes))) destination[byte] = source[byte];
  if (route_.rounds_to_tf32) round_to_tf32(destination, to_.bytes);
}

}  // namespace wg::sim
