#include "sim/exec/deferred_sums.h"

#include <atomic>
#include <span>
#include <utility>

namespace wg::sim {
namespace {

template <class T>
void add_sums(std::span<std::byte> sums, std::byte* memory) {
  T *own = reinterpret_cast<T*>(sums.data()), *words = reinterpret_cast<T*>(memory);
  for (size_t i = 0; i < sums.size() / sizeof(T); ++i) {
    if (own[i] != 0) std::atomic_ref<T>(words[i]).fetch_add(std::exchange(own[i], 0));
  }
}

}  // namespace

DeferredSums::Table& DeferredSums::find(const Allocation& allocation) {
  constexpr uint64_t bytes_like_one_request = 256;
  const bool is_private = allocation.is_private() && allocation.address % word_bytes_ == 0;
  const Table fresh{allocation.address, allocation.size, is_private ? allocation.size / bytes_like_one_request + 8 : 0};
  return *(last_ = &tables_.try_emplace(allocation.address, fresh).first->second);
}

void DeferredSums::make_room(Table& table) {
  constexpr uint64_t most_bytes = 4 << 20;
  if (bytes_ + table.size > most_bytes) return;
  bytes_ += table.size;
  table.sums.resize(table.size);
}

void DeferredSums::rule_out(const Allocation& allocation) {
  if (word_bytes_ == 0) return;
  Table& table = find(allocation);
  apply(table);
  table.sums = {};
  table.requests_to_wait = 0;
}

void DeferredSums::apply() {
  for (auto& [address, table] : tables_) apply(table);
}

void DeferredSums::apply(Table& table) const {
  std::byte* memory = host_pointer(table.address);
  word_bytes_ == 4 ? add_sums<uint32_t>(table.sums, memory) : add_sums<uint64_t>(table.sums, memory);
}

}  // namespace wg::sim
