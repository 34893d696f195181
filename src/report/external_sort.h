// Sorts more items than memory should hold. SQLite's own sorter takes ten times as long for rows of numbers.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <queue>
#include <vector>

#include "report/database.h"

namespace wg::report {

// An item has a key(), and can be copied as bytes. Items with equal keys keep their order.
template <class Item, size_t items_in_piece = 512, size_t pieces_in_memory = 64>
class ExternalSort {
 public:
  void add(const Item& item) {
    if (items_.size() == items_in_piece * pieces_in_memory) spill();
    items_.push_back(item);
  }

  // Visits the items in order, and forgets them.
  void drain(const auto& visit) {
    if (scratch_) {
      spill();
      merge(visit);
    } else {
      sort();
      std::ranges::for_each(items_, visit);
    }
    *this = {};
  }

 private:
  // Consecutive pieces whose items are in order.
  struct Run {
    Id next_piece;
    Id end;
    std::vector<Item> items;
    size_t position = 0;
  };

  static bool precedes(const Item& one, const Item& other) { return one.key() < other.key(); }

  void sort() {
    if (!std::ranges::is_sorted(items_, precedes)) std::ranges::stable_sort(items_, precedes);
  }

  void spill() {
    if (!scratch_) scratch_.emplace("", Database::Access::scratch).execute("CREATE TABLE piece (items BLOB)");
    sort();
    if (runs_.empty() || precedes(items_.front(), last_)) {
      const Id first = runs_.empty() ? 1 : runs_.back().end;
      runs_.push_back({first, first});
    }
    for (size_t first = 0; first < items_.size(); first += items_in_piece, ++runs_.back().end) {
      const size_t bytes = std::min(items_in_piece, items_.size() - first) * sizeof(Item);
      scratch_->insert("piece", Blob{{reinterpret_cast<const char*>(&items_[first]), bytes}});
    }
    last_ = items_.back();
    items_.clear();
  }

  // False at the run's end.
  bool advance(Run& run) {
    if (++run.position < run.items.size()) return true;
    if (run.next_piece == run.end) return false;
    Statement& piece = scratch_->query("SELECT items FROM piece WHERE rowid = ?", run.next_piece++);
    piece.step();
    const std::string bytes = piece.text(0);
    run.items.resize(bytes.size() / sizeof(Item));
    std::memcpy(run.items.data(), bytes.data(), bytes.size());
    run.position = 0;
    return true;
  }

  void merge(const auto& visit) {
    const auto is_later = [](const Run* one, const Run* other) {
      const Item &item = one->items[one->position], &others = other->items[other->position];
      return one > other ? !precedes(item, others) : precedes(others, item);
    };
    std::priority_queue<Run*, std::vector<Run*>, decltype(is_later)> heads(is_later);
    for (Run& run : runs_) {
      if (advance(run)) heads.push(&run);
    }
    while (!heads.empty()) {
      Run* run = heads.top();
      heads.pop();
      bool has_more = true;
      while (has_more && (heads.empty() || is_later(heads.top(), run))) {
        visit(run->items[run->position]);
        has_more = advance(*run);
      }
      if (has_more) heads.push(run);
    }
  }

  std::vector<Item> items_;
  std::optional<Database> scratch_;
  std::vector<Run> runs_;
  Item last_{};  // Of those in the scratch database.
};

}  // namespace wg::report
