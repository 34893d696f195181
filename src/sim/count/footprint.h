// Which sectors of an allocation a launch has touched: a bit for each, in pages that are made on first use.
#pragma once

#include <memory>
#include <vector>

#include "sim/count/rules.h"

namespace wg::sim {

class Footprint {
 public:
  // Lines are numbered from the allocation's first.
  explicit Footprint(uint64_t size) : pages_((size / line_bytes + 1) / page_lines + 1) {}

  // False if the line's page is not there yet.
  bool try_touch(LineUse use) {
    Page* page = pages_[use.line / page_lines].get();
    if (!page) return false;
    (*page)[use.line % page_lines / word_lines] |= uint64_t{use.sectors} << use.line % word_lines * line_sectors;
    return true;
  }

  void touch(LineUse use) {
    if (!try_touch(use)) touch_new_page(use);
  }

  // `other` is of the same allocation.
  void merge(const Footprint& other);
  uint64_t bytes_outside(const Footprint* other) const;

 private:
  static constexpr uint64_t word_lines = 64 / line_sectors;
  static constexpr uint64_t page_lines = 2048;
  using Page = std::array<uint64_t, page_lines / word_lines>;

  [[gnu::noinline]] void touch_new_page(LineUse use);

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace wg::sim
