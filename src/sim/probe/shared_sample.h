// A bounded sample of one block's requests to shared memory, sorted into the arrays that they use.
#pragma once

#include <map>

#include "sim/probe/layouts.h"

namespace wg::sim {

struct SampledArray : SharedArray {
  std::string_view name;  // Mangled. Empty for a part of dynamic shared memory.
  std::vector<const PtxSite*> sites;
};

class SharedSample {
 public:
  void set_variables(std::span<const SharedVariable> variables) { variables_ = variables; }
  void add(const Access& access);

  // Call it once, at the end.
  std::vector<SampledArray> take_arrays();

 private:
  // The variable, or past the last for dynamic shared memory.
  size_t variable_at(uint32_t address) const;
  void keep_pending();

  std::span<const SharedVariable> variables_;
  SharedRequest pending_;  // The parts of a merged access come one by one.
  // Each distinct request whose hash is at most `highest_hash_`, which falls as they become too many.
  std::map<uint64_t, SharedRequest> requests_;
  uint64_t highest_hash_ = UINT64_MAX;
  // What each instruction does in each variable, in the order of their first accesses.
  std::map<std::pair<const PtxSite*, size_t>, size_t> use_indices_;
  struct Use : SharedArray {
    const PtxSite* site;
    size_t variable;
    bool stores;
  };
  std::vector<Use> uses_;
};

}  // namespace wg::sim
