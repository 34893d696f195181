#include "sim/memory.h"

#include <iterator>
#include <new>

#include "platform/pages.h"
#include "sim/observer.h"

namespace wg::sim {

uint64_t Allocation::distance_to(uint64_t other) const {
  if (other < address) return address - other;
  return other - address < size ? 0 : other - address - size + 1;
}

DeviceMemory::DeviceMemory(bool hides_from_host) : hides_from_host_(hides_from_host) {}
DeviceMemory::~DeviceMemory() = default;

uint64_t DeviceMemory::allocate(uint64_t size, MemoryKind kind, std::string name,
                                std::shared_ptr<const Residence> residence) {
  if (size > UINT64_MAX / 2) return 0;
  if (kind == MemoryKind::device) {
    const std::lock_guard lock(mutex_);
    vacant_.erase(size);
  }
  std::unique_ptr<platform::Pages> pages;
  try {
    pages = std::make_unique<platform::Pages>(size + 2 * margin);
  } catch (const std::bad_alloc&) {
    return 0;
  }
  const auto start = reinterpret_cast<uint64_t>(pages->data());
  const bool hides = hides_from_host_ && kind != MemoryKind::pinned && kind != MemoryKind::managed;
  const uint64_t address = (hides ? hide_from_host(start, size + 2 * margin) : start ^ flipped_address_bits) + margin;
  const std::lock_guard lock(mutex_);
  const Allocation& added = add_with_new_serial(
      {.address = address, .size = size, .kind = kind, .name = std::move(name), .residence = std::move(residence)});
  entries_[address].pages = std::move(pages);
  if (observer) observer->on_allocate(added);
  return address;
}

bool DeviceMemory::register_host(uint64_t address, uint64_t size) {
  if (reserved_bytes(address, size) != 0) return false;
  const std::lock_guard lock(mutex_);
  const auto after = entries_.lower_bound(address);
  if (after != entries_.end() && after->first - address < size) return false;
  if (after != entries_.begin() && std::prev(after)->second.allocation.holds(address, 1)) return false;
  if (entries_.contains(address)) return false;
  const Allocation& added = add_with_new_serial({address, size, MemoryKind::registered});
  if (observer) observer->on_allocate(added);
  return true;
}

bool DeviceMemory::release(uint64_t address) {
  const std::lock_guard lock(mutex_);
  auto node = entries_.extract(address);
  if (node && observer) observer->on_free(node.mapped().allocation);
  if (node && leases_ > 0) retired_.emplace_back(std::move(node.mapped().pages));
  if (node && leases_ == 0) keep_vacant(std::move(node.mapped()));
  return !node.empty();
}

// So that a use after free faults, and does not land in whatever is allocated next. As on a GPU, an allocation of the
// same size may get the place, which a loop needs if its launches are to be reused.
void DeviceMemory::keep_vacant(Entry freed) try {
  constexpr uint32_t most_places = 256;
  constexpr uint64_t most_bytes = 1 << 20;
  if (!hides_from_host_ || freed.allocation.kind != MemoryKind::device || places_vacated_ == most_places) return;
  ++places_vacated_;
  const auto start = reinterpret_cast<uint64_t>(freed.pages->data());
  freed.pages.reset();
  const uint64_t size = freed.allocation.size;
  vacant_.emplace(size, std::make_unique<platform::AddressRange>(std::min(size + 2 * margin, most_bytes),
                                                                 platform::page_bytes(), start));
} catch (const std::bad_alloc&) {
  return;
}

bool DeviceMemory::covers(uint64_t address, uint64_t size, bool for_writing) const {
  for (std::optional<Allocation> part = find(address); part && !(for_writing && part->is_read_only);) {
    const uint64_t end = part->address + part->size;
    if (size <= end - address) return true;
    if (part->kind != MemoryKind::mapped) break;
    part = find(end);
    if (part && part->kind != MemoryKind::mapped) break;
  }
  return false;
}

std::optional<Allocation> DeviceMemory::find(uint64_t address) const {
  auto allocation = nearest(address);
  if (allocation && allocation->holds(address, 1)) return allocation;
  return source == nullptr ? std::nullopt : source->allocation_at(address);
}

std::optional<Allocation> DeviceMemory::nearest(uint64_t address) const {
  if (auto foreign = source == nullptr ? std::nullopt : source->nearest_known(address)) return foreign;
  const std::lock_guard lock(mutex_);
  if (entries_.empty()) return std::nullopt;
  const auto after = entries_.upper_bound(address);
  if (after == entries_.begin()) return after->second.allocation;
  const Allocation& before = std::prev(after)->second.allocation;
  if (after == entries_.end()) return before;
  return before.distance_to(address) <= after->first - address ? before : after->second.allocation;
}

bool DeviceMemory::still_has(const Allocation& allocation) const {
  const auto traits_of = [](const Allocation& some) {
    return std::tie(some.serial, some.size, some.is_aliased, some.is_read_only, some.residence);
  };
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(allocation.address);
  return found != entries_.end() && traits_of(found->second.allocation) == traits_of(allocation);
}

DeviceMemory::Lease::Lease(DeviceMemory& memory) : memory_(memory) {
  const std::lock_guard lock(memory_.mutex_);
  ++memory_.leases_;
}

DeviceMemory::Lease::~Lease() {
  const std::lock_guard lock(memory_.mutex_);
  if (--memory_.leases_ > 0) return;
  memory_.retired_.clear();
  memory_.join_mapped();
}

}  // namespace wg::sim
