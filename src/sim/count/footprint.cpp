#include "sim/count/footprint.h"

namespace wg::sim {

void Footprint::touch_new_page(LineUse use) {
  pages_[use.line / page_lines] = std::make_unique<Page>();
  try_touch(use);
}

void Footprint::merge(const Footprint& other) {
  for (size_t i = 0; i < std::min(pages_.size(), other.pages_.size()); ++i) {
    if (!other.pages_[i]) continue;
    if (!pages_[i]) pages_[i] = std::make_unique<Page>();
    for (size_t word = 0; word < pages_[i]->size(); ++word) (*pages_[i])[word] |= (*other.pages_[i])[word];
  }
}

uint64_t Footprint::bytes_outside(const Footprint* other) const {
  uint64_t sectors = 0;
  for (size_t i = 0; i < pages_.size(); ++i) {
    if (!pages_[i]) continue;
    const Page* excluded = other && i < other->pages_.size() ? other->pages_[i].get() : nullptr;
    for (size_t word = 0; word < pages_[i]->size(); ++word) {
      const uint64_t bits = (*pages_[i])[word] & ~(excluded ? (*excluded)[word] : 0);
      if (bits != 0) sectors += bits == UINT64_MAX ? 64 : std::popcount(bits);
    }
  }
  return sectors * sector_bytes;
}

}  // namespace wg::sim
