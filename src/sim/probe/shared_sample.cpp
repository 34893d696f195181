#include "sim/probe/shared_sample.h"

#include <algorithm>

namespace wg::sim {
namespace {

constexpr size_t most_sampled_requests = 2048;
constexpr uint32_t widest_alignment = 16;

uint64_t hash_of(const SharedRequest& request) {
  uint64_t hash = uint64_t{request.site->index} << 32 | request.lanes;
  for (const uint32_t address : request.addresses) {
    hash = (hash ^ address) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash * 0x9e3779b97f4a7c15;
}

bool is_made_by_threads(const Access& access) {
  using enum ptx::Opcode;
  constexpr std::array opcodes{ld, st, atom, red, cp, ldmatrix, stmatrix, wmma};
  return !access.issuer && std::ranges::count(opcodes, access.threads.instruction->form.opcode) > 0;
}

void widen(SharedArray& array, const SharedArray& part) {
  array.begin = std::min(array.begin, part.begin);
  array.end = std::max(array.end, part.end);
  array.alignment = std::max(array.alignment, part.alignment);
  array.needs_even_rows |= part.needs_even_rows;
  array.is_fixed |= part.is_fixed;
}

}  // namespace

size_t SharedSample::variable_at(uint32_t address) const {
  const auto holds = [&](const SharedVariable& variable) { return address - variable.offset < variable.bytes; };
  return std::ranges::find_if(variables_, holds) - variables_.begin();
}

void SharedSample::add(const Access& access) {
  const PtxSite* site = access.threads.instruction;
  const bool is_fragment = site->form.opcode == ptx::Opcode::wmma;
  SharedArray used{.alignment = is_fragment ? widest_alignment : access.bytes,
                   .needs_even_rows = is_fragment,
                   .is_fixed = !is_made_by_threads(access)};
  if (access.offset == 0) {
    keep_pending();
    pending_ = {.lanes = access.threads.lanes, .part_bytes = access.bytes, .kind = access.kind, .site = site};
  }
  pending_.bytes += access.bytes;
  for (const uint32_t lane : Lanes(access.threads.lanes)) {
    const auto address = static_cast<uint32_t>(access.address(lane));
    pending_.addresses[lane] = address - access.offset;
    used.begin = std::min(used.begin, address);
    used.end = std::max(used.end, address + access.bytes);
  }
  // Its lanes are not threads, and it is no request.
  if (used.is_fixed) pending_.lanes = 0;
  const size_t variable = variable_at(used.begin);
  const auto [index, is_new] = use_indices_.try_emplace({site, variable}, uses_.size());
  if (is_new) uses_.push_back({{}, site, variable, access.kind == AccessKind::store});
  widen(uses_[index->second], used);
}

void SharedSample::keep_pending() {
  if (pending_.lanes == 0) return;
  const uint64_t hash = hash_of(pending_);
  if (hash > highest_hash_) return;
  const auto [kept, is_new] = requests_.try_emplace(hash, pending_);
  if (!is_new) ++kept->second.weight;
  if (requests_.size() <= most_sampled_requests) return;
  highest_hash_ /= 2;
  requests_.erase(requests_.upper_bound(highest_hash_), requests_.end());
}

std::vector<SampledArray> SharedSample::take_arrays() {
  keep_pending();
  // Dynamic shared memory has no variables. There, an array is what one line stores to, with all that overlaps it.
  std::map<std::pair<std::string_view, uint32_t>, SharedArray> stored_by_line;
  for (Use& use : uses_) {
    if (use.variable < variables_.size()) {
      use.begin = variables_[use.variable].offset;
      use.end = use.begin + variables_[use.variable].bytes;
    } else if (use.stores) {
      widen(stored_by_line[{use.site->file, use.site->line}], use);
    }
  }
  for (Use& use : uses_) {
    if (use.variable == variables_.size() && use.stores) widen(use, stored_by_line[{use.site->file, use.site->line}]);
  }
  std::ranges::stable_sort(uses_, {}, &Use::begin);
  std::vector<SampledArray> arrays;
  for (const Use& use : uses_) {
    if (arrays.empty() || use.begin >= arrays.back().end)
      arrays.push_back({{}, use.variable < variables_.size() ? variables_[use.variable].name : ""});
    widen(arrays.back(), use);
    arrays.back().sites.push_back(use.site);
  }
  for (SampledArray& array : arrays) {
    for (const auto& [hash, request] : requests_) {
      bool is_its = true;
      for (const uint32_t lane : Lanes(request.lanes))
        is_its &= request.addresses[lane] - array.begin < array.end - array.begin;
      if (is_its) array.requests.push_back(request);
    }
    array.begin -= array.begin % array.alignment;
  }
  return arrays;
}

}  // namespace wg::sim
