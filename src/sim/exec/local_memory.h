// A warp's local memory. Word w of a lane is at w * 32 + lane, as on a GPU.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "sim/exec/lanes.h"

namespace wg::sim {

// Addresses and sizes are in bytes of one thread's memory.
class LocalMemory {
 public:
  uint32_t size() const { return size_; }

  void grow_to(uint32_t size) {
    size_ = std::max(size_, size);
    const size_t chunks = (size_ + chunk_bytes - 1) / chunk_bytes;
    if (chunks <= is_dirty_.size()) return;
    is_dirty_.resize(chunks);
    dirty_chunks_.resize(chunks);
    words_.resize(chunks * chunk_words);
  }

  // Leaves `size` bytes of zeros. Only what was written costs time, since threads often use little of a large array.
  void reset(uint32_t size) {
    while (dirty_count_ > 0) {
      const uint32_t chunk = dirty_chunks_[--dirty_count_];
      is_dirty_[chunk] = false;
      std::memset(&words_[chunk * chunk_words], 0, chunk_words * sizeof(uint32_t));
    }
    size_ = 0;
    grow_to(size);
  }

  // A write through this reference needs note_write.
  uint32_t& word(uint32_t lane, uint32_t address) { return words_[address / sizeof(uint32_t) * warp_size + lane]; }

  // For one aligned access, which never spans two chunks.
  void note_write(uint32_t address) {
    const uint32_t chunk = address / chunk_bytes;
    if (is_dirty_[chunk]) return;
    is_dirty_[chunk] = true;
    dirty_chunks_[dirty_count_++] = chunk;
  }

  // For such an access in each lane. They lie from `lowest` to so much further.
  void note_writes(uint32_t lowest, uint32_t further, const PerLane<int32_t>& addresses) {
    constexpr uint32_t few_chunks = 8;
    if (further >= few_chunks * chunk_bytes) {
      for (const int32_t address : addresses) note_write(address);
      return;
    }
    for (uint32_t chunk = lowest / chunk_bytes; chunk <= (lowest + further) / chunk_bytes; ++chunk)
      note_write(chunk * chunk_bytes);
  }

 private:
  static constexpr uint32_t chunk_bytes = 32;
  static constexpr size_t chunk_words = chunk_bytes / sizeof(uint32_t) * warp_size;

  std::vector<uint32_t> words_;
  std::vector<uint8_t> is_dirty_;
  std::vector<uint32_t> dirty_chunks_;  // With room for all, so that the fast paths never allocate.
  uint32_t dirty_count_ = 0;
  uint32_t size_ = 0;
};

}  // namespace wg::sim
