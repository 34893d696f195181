// Which sectors of an allocation a launch has touched: a bit for each, in pages that are made on first use.
#pragma once

#include <memory>
#include <vector>

#include "sim/count/rules.h"

namespace wg::sim {

class Footprint {
 public:
  Footprint(uint64_t address, uint64_t size)
      : first_page_(address / page_span), pages_((address + size) / page_span - first_page_ + 1) {}

  // At most 63 sectors, from the one that holds `address`.
  void touch(uint64_t address, uint32_t sectors) {
    const uint32_t bit = address / sector_bytes % 64;
    Page* page = pages_[address / page_span - first_page_].get();
    if (!page || bit + sectors > 64) return touch_slowly(address, sectors);
    (*page)[address % page_span / word_span] |= ((uint64_t{1} << sectors) - 1) << bit;
  }

  // `other` is of the same allocation.
  void merge(const Footprint& other);
  uint64_t bytes_outside(const Footprint* other) const;

 private:
  static constexpr uint64_t word_span = 64 * sector_bytes;
  static constexpr uint64_t page_span = 1 << 18;
  using Page = std::array<uint64_t, page_span / word_span>;

  void touch_slowly(uint64_t address, uint32_t sectors);

  uint64_t first_page_;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace wg::sim
