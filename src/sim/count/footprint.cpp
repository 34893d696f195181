#include "sim/count/footprint.h"

namespace wg::sim {

void Footprint::touch_slowly(uint64_t address, uint32_t sectors) {
  std::unique_ptr<Page>& page = pages_[address / page_span - first_page_];
  if (!page) page = std::make_unique<Page>();
  const uint32_t in_word = std::min<uint32_t>(sectors, 64 - address / sector_bytes % 64);
  touch(address, in_word);
  if (in_word < sectors) touch(address + uint64_t{in_word} * sector_bytes, sectors - in_word);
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
      if (bits != 0) sectors += std::popcount(bits);
    }
  }
  return sectors * sector_bytes;
}

}  // namespace wg::sim
