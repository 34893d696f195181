// The memory that kernels may touch. What keeps them out of the rest of the process is this table.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/device_addresses.h"
#include "sim/heap.h"

namespace wg::platform {
class AddressRange;
class Pages;
}  // namespace wg::platform

namespace wg::sim {

class Observer;

enum class MemoryKind : uint8_t { device, pinned, managed, registered, variable, heap, mapped };

// The GPU that some memory is on, and the others whose kernels may use it.
class Residence {
 public:
  // Each has its own call for giving access.
  enum class Kind : uint8_t { context, pool, mapping };

  Residence(Kind its_kind, uint32_t its_device) : kind(its_kind), device(its_device), users_(1U << its_device) {}

  bool admits(uint32_t user) const { return (users_ >> user & 1) != 0; }
  void set_access(uint32_t user, bool is_allowed) { is_allowed ? users_ |= 1U << user : users_ &= ~(1U << user); }
  bool has_same_users(const Residence& other) const { return users_ == other.users_; }

  const Kind kind;
  const uint32_t device;

 private:
  std::atomic<uint32_t> users_;
};

struct Allocation {
  uint64_t address = 0;
  uint64_t size = 0;
  MemoryKind kind = MemoryKind::device;
  std::string name;         // Of a module's variable.
  uint64_t serial = 0;      // No other allocation has it, whatever its address.
  bool is_aliased = false;  // Some of its bytes can be reached at another address too.
  bool is_read_only = false;
  std::shared_ptr<const Residence> residence;  // Null if every GPU may use it.

  bool admits(uint32_t device) const { return !residence || residence->admits(device); }
  // Other addresses or other processes may reach its bytes.
  bool may_be_aliased() const { return is_aliased || kind == MemoryKind::registered; }
  // Only kernels and copies reach it. The host may watch other kinds of memory while a kernel runs.
  bool is_private() const { return (kind == MemoryKind::device || kind == MemoryKind::variable) && !is_aliased; }
  bool has_margins() const { return kind != MemoryKind::registered && kind != MemoryKind::mapped; }
  bool holds(uint64_t start, uint64_t bytes) const { return bytes <= size && start - address <= size - bytes; }
  uint64_t distance_to(uint64_t other) const;
};

// A real GPU's memory, which is learnt of as kernels come to it. Its owner makes the bytes appear at host_pointer.
class MemorySource {
 public:
  virtual ~MemorySource() = default;

  // Each has a serial that no allocation of the DeviceMemory reaches, and overlaps no other.
  virtual std::optional<Allocation> allocation_at(uint64_t address) = 0;
  // Of those given so far, if one lies within the margin.
  virtual std::optional<Allocation> nearest_known(uint64_t address) const = 0;
  // Nothing if the GPU has no such variable, which then gets its initial value.
  virtual std::optional<uint64_t> variable_named(const std::string& name, uint64_t size) = 0;
};

// Thread-safe.
class DeviceMemory {
 public:
  // Spare bytes on both sides of what `allocate` returns. A GPU lets an access this close pass, so we only report it.
  static constexpr uint64_t margin = 64 << 10;

  // With `hides_from_host`, host code cannot reach the GPU's own memory but through host_pointer.
  explicit DeviceMemory(bool hides_from_host = false);
  ~DeviceMemory();

  // Zeroed and page-aligned. Returns 0 if the host has no room.
  uint64_t allocate(uint64_t size, MemoryKind kind = MemoryKind::device, std::string name = {},
                    std::shared_ptr<const Residence> residence = {});

  // Lets kernels use memory that the caller owns. False if it overlaps an allocation.
  bool register_host(uint64_t address, uint64_t size);

  // Frees or unregisters the allocation that starts at `address`. False if there is none.
  bool release(uint64_t address);

  // Addresses with nothing behind them, beginning at `hint` if they can. Throws std::bad_alloc.
  uint64_t reserve(uint64_t size, uint64_t alignment, uint64_t hint);
  // False unless it is a whole reservation.
  bool free_reservation(uint64_t address, uint64_t size);
  // How much of a range lies in reservations.
  uint64_t reserved_bytes(uint64_t address, uint64_t size) const;

  // Lets kernels use what the caller has mapped into a reservation, or stops them. Neighbours that are alike become one
  // allocation once no launch is running, and each whose range changes gets a new serial.
  void add_mapped(Allocation allocation);
  void remove_mapped(uint64_t address, uint64_t size);

  // Whether a range lies in one allocation, or in mapped ones that adjoin.
  bool covers(uint64_t address, uint64_t size, bool for_writing) const;

  std::optional<Allocation> find(uint64_t address) const;
  std::optional<Allocation> nearest(uint64_t address) const;
  // Whether it is still there, just as it was.
  bool still_has(const Allocation& allocation) const;

  Heap& heap() { return heap_; }

  // Sees this memory's allocations and all that uses them. Set it before any other thread is here.
  Observer* observer = nullptr;
  // Is asked about any address that is in no allocation. Launches then need to keep to one thread.
  MemorySource* source = nullptr;

  // While a launch holds one, released memory stays mapped: a racing free cannot crash the process.
  class Lease {
   public:
    explicit Lease(DeviceMemory& memory);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

   private:
    DeviceMemory& memory_;
  };

 private:
  struct Entry {
    Allocation allocation;
    std::unique_ptr<platform::Pages> pages;
  };

  // With the lock held.
  const Allocation& add_with_new_serial(Allocation allocation);
  void keep_vacant(Entry freed);
  void split_at(uint64_t address);
  void join_mapped();

  const bool hides_from_host_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Entry> entries_;
  std::map<uint64_t, std::shared_ptr<platform::AddressRange>> reservations_;
  std::multimap<uint64_t, std::unique_ptr<platform::AddressRange>> vacant_;  // By the size of what was freed there.
  uint32_t places_vacated_ = 0;
  std::set<uint64_t> seams_;  // Where mapped allocations may be joined.
  std::vector<std::shared_ptr<void>> retired_;
  int leases_ = 0;
  uint64_t last_serial_ = 0;
  Heap heap_{*this};
};

}  // namespace wg::sim
