#pragma once

#include <algorithm>
#include <vector>

namespace wg::analysis {

// Of any number of items, keeps those of the lowest rank.
template <class Item, class Rank>
class BestFew {
 public:
  BestFew(size_t most, Rank rank) : most_(most), rank_(rank) {}

  void offer(const Item& item) {
    if (heap_.size() == most_) {
      if (most_ == 0 || rank_(item) >= rank_(heap_.front())) return;
      std::ranges::pop_heap(heap_, {}, rank_);
      heap_.pop_back();
    }
    heap_.push_back(item);
    std::ranges::push_heap(heap_, {}, rank_);
  }

  // The lowest rank first.
  std::vector<Item> take() {
    std::ranges::sort_heap(heap_, {}, rank_);
    return std::move(heap_);
  }

 private:
  size_t most_;
  Rank rank_;
  std::vector<Item> heap_;
};

}  // namespace wg::analysis
