// Which sectors of an allocation a launch has touched: a bit for each, in pages that are made on first use.
#pragma once

#include <memory>
#include <vector>

#include "sim/count/rules.h"

namespace wg::sim {

// Sectors that are all known to be touched. In a table that is used at random, soon all are.
struct TouchedRun {
  uint64_t begin = 0;
  uint64_t end = 0;
};

// Sectors and lines are numbered from the start of the allocation's first line.
class Footprint {
 public:
  explicit Footprint(const Allocation& allocation) : pages_(pages_for(allocation.size)) {}

  // `sectors` has a bit for each from the line's first on. False if a page is not there yet, or ends among them.
  bool try_touch(uint64_t line, uint64_t sectors) {
    const uint64_t first = line * line_sectors, word = first % page_sectors / 64,
                   spilled = sectors >> 1 >> (63 - first % 64);
    Page* page = pages_[first / page_sectors].get();
    if (!page || (spilled != 0 && word + 1 == page->size())) return false;
    (*page)[word] |= sectors << first % 64;
    if (spilled != 0) (*page)[word + 1] |= spilled;
    return true;
  }

  void touch(uint64_t line, uint64_t sectors) {
    if (!try_touch(line, sectors)) touch_line_by_line(line, sectors);
  }

  // Counted from the start of the first line.
  void touch_bytes(uint64_t begin, uint64_t end);

  void touch_sector(uint64_t sector) {
    Page* page = pages_[sector / page_sectors].get();
    if (!page) return touch_line_by_line(sector / line_sectors, lane_bit(sector % line_sectors));
    // Neighbouring lanes would wait for each other's writes to a whole word.
    reinterpret_cast<uint8_t*>(page)[sector % page_sectors / 8] |= 1 << sector % 8;
  }

  // `known` spares looking again at what earlier calls have found.
  bool has_all(uint64_t first_sector, uint64_t last_sector, TouchedRun& known) const;

  // `other` is of the same allocation.
  void merge(const Footprint& other);

  // Adds to `use` and `written_spans` what the footprints of its allocation show, and gives the bytes that atomics
  // touched. Null stands for an empty one. `uncounted` is read, but is no part of any count.
  static uint64_t summarise(AllocationUse& use, std::vector<AddressSpan>& written_spans, const Footprint* loads,
                            const Footprint* stores, const Footprint* atomics, const Footprint* uncounted);

 private:
  static constexpr uint64_t page_sectors = 8192;
  using Page = std::array<uint64_t, page_sectors / 64>;

  static size_t pages_for(uint64_t size) { return (size / sector_bytes + 2 * line_sectors) / page_sectors + 1; }
  [[gnu::noinline]] void touch_line_by_line(uint64_t line, uint64_t sectors);

  std::vector<std::unique_ptr<Page>> pages_;
};

// An allocation's addresses, and the footprint of one kind of access to it.
struct TrackedRange {
  uint64_t begin = 0;
  uint64_t size = 0;
  Footprint* footprint = nullptr;
  uint64_t to_host = 0;     // What host_pointer adds.
  bool is_private = false;  // As in its Allocation.

  std::byte* pointer_to(uint64_t address) const { return reinterpret_cast<std::byte*>(address + to_host); }
  uint64_t address_of(const std::byte* pointer) const { return reinterpret_cast<uint64_t>(pointer) - to_host; }
  uint64_t line_of(uint64_t address) const { return address / line_bytes - begin / line_bytes; }
  bool holds(uint64_t address, uint64_t bytes) const {
    return address - begin < size && bytes <= size - (address - begin);
  }
};

}  // namespace wg::sim
