// Which accesses of a launch are known to have happened: for each thread, those up to some time.
//
// A launch may have millions of threads, so a clock is an immutable tree of blocks, and clocks share the parts in which
// they agree. Copying one is copying a pointer, and joining two costs as much as they differ.
#pragma once

#include <memory>
#include <vector>

#include "sim/observer.h"

namespace wg::sim {

// Counts a dry run's requests, from 1.
using AccessTime = uint32_t;

// A warp of a block, and one of its engines, which each have their own clock.
struct Agent {
  uint8_t warp;
  Engine engine;
  friend bool operator==(Agent, Agent) = default;
};

inline Agent agent_of(uint32_t warp, Engine engine = Engine::thread) { return {static_cast<uint8_t>(warp), engine}; }

// When a request was made, and by whom. Blocks are numbered in the order in which they began.
struct Stamp {
  uint32_t block;
  AccessTime time;
  Agent agent;
};

// One block's part of a clock.
struct BlockTimes {
  struct Entry {
    Agent agent;
    Mask lanes;
    AccessTime time;
  };

  // True if that was news.
  bool add(Entry entry);
  bool add_all_threads(AccessTime time);
  Mask lanes_after(Stamp stamp) const;

  AccessTime all_threads = 0;  // It says nothing of their copies.
  std::vector<Entry> entries;  // No lane of an agent is in two.
};

class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(uint32_t block, BlockTimes times);

  bool is_empty() const { return !root_; }
  bool is_same_as(const VectorClock& other) const { return root_ == other.root_; }
  void join(const VectorClock& other) {
    if (other.root_) root_ = joined(root_, other.root_);
  }

  // The lanes whose part in that request has happened.
  Mask lanes_after(Stamp stamp) const { return root_ ? find_lanes(stamp) : 0; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree tree_of(uint32_t block, BlockTimes times);
  static Tree joined(const Tree& one, const Tree& other);
  Mask find_lanes(Stamp stamp) const;

  Tree root_;
};

}  // namespace wg::sim
