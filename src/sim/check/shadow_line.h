// The accesses to one line of memory that a later one may race with, and the test of each new one against them.
#pragma once

#include "sim/check/conflicts.h"
#include "sim/check/finding.h"

namespace wg::sim {

struct ShadowLine {
  // Most lines of global memory never need these.
  struct Others {
    AccessList reads;     // Since each byte last changed, as the next two.
    AccessList updates;   // Atomics.
    AccessList rewrites;  // Stores of the value that was there.
    LineMask agreed = 0;  // Rewritten by more threads than are remembered.
    bool has_block_scoped_update = false;
  };

  AccessList writes;  // The store that last changed each byte.
  std::unique_ptr<Others> others;
};

// Adds accesses of the running block to one line, and reports their races.
struct LineChecker {
  const BlockOrder& order;
  Findings& findings;
  DryRunBudget& budget;
  const std::vector<uint64_t>& block_numbers;  // In the grid, by Stamp::block.
  ptx::Space space;
  uint64_t number;
  ShadowLine& line;
  bool keeps_room;  // The line will be used again, by another block or for another address.

  void load(const AccessRecord& access) const;
  // For a load or an atomic that came before all that could race with it.
  void remember_load(const AccessRecord& access) const;
  void remember_update(const AccessRecord& access) const;
  // A load that waits for a flag races with nothing, and the strong writes that it sees have happened.
  void poll(const AccessRecord& access) const;
  void store(const AccessRecord& access, bool has_values) const;
  void store_same_value(const AccessRecord& access) const;
  void update(const AccessRecord& access) const;

  // Whether a store that this one does not follow has written one of its bytes.
  bool has_concurrent_store(const AccessRecord& access) const;
  // Drops what precedes all that the block does from now on. For shared memory, which either no other block sees, or
  // `is_new`.
  void forget_ordered(bool is_new) const;

  void report(const AccessRecord& earlier, const AccessRecord& later, LanePair lanes) const;

 private:
  ShadowLine::Others& others() const;
  void check(const AccessList& list, const AccessRecord& access, const AccessList* same_values = nullptr) const;
};

}  // namespace wg::sim
