// Integer additions to global memory that no thread can see before the kernel ends. A worker gathers them in memory of
// its own, with plain additions, and adds the sums to the real words when it has run its blocks.
#pragma once

#include <map>
#include <vector>

#include "sim/exec/access_cache.h"

namespace wg::sim {

class DeferredSums {
 public:
  // Of words of this size; with 0, nothing is deferred.
  explicit DeferredSums(uint32_t word_bytes) : word_bytes_(word_bytes) {}

  // Where to add in place of `pointer`, which is within the range. Null if the addition must be atomic.
  std::byte* place_of(std::byte* pointer, const TrackedRange& range, AllocationCache& allocations) {
    if (word_bytes_ == 0) return nullptr;
    Table& table = last_ && last_->address == range.begin ? *last_ : find(*allocations.find(range.begin));
    if (table.requests_to_wait > 0 && --table.requests_to_wait == 0) make_room(table);
    return table.sums.empty() ? nullptr : table.sums.data() + (range.address_of(pointer) - range.begin);
  }

  // Before the worker reads or writes the allocation in any other way.
  void rule_out(const Allocation& allocation);

  void apply();
  uint64_t bytes() const { return bytes_; }

 private:
  struct Table {
    uint64_t address = 0;
    uint64_t size = 0;
    uint64_t requests_to_wait = 0;  // Clearing and applying the sums costs as much as these.
    std::vector<std::byte> sums;
  };

  Table& find(const Allocation& allocation);
  void make_room(Table& table);
  void apply(Table& table) const;

  const uint32_t word_bytes_;
  std::map<uint64_t, Table> tables_;  // By address.
  Table* last_ = nullptr;
  uint64_t bytes_ = 0;
};

}  // namespace wg::sim
