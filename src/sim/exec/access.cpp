#include "sim/exec/access.h"

#include <utility>

#include "base/format.h"
#include "sim/exec/dry_grid.h"
#include "sim/exec/operation.h"
#include "sim/exec/windows.h"

namespace wg::sim {
namespace {

using ptx::Space;

constexpr uint64_t work_of_access = 150;  // In a dry run, with its checks.

bool is_device_memory(Space space) { return space == Space::global || space == Space::constant; }
uint64_t address_in(Space space, uint64_t address) {
  return is_device_memory(space) ? address : static_cast<uint32_t>(address);
}

bool allows(const Allocation& allocation, AccessKind kind, const Worker& worker) {
  return (!allocation.is_read_only || kind == AccessKind::load) && allocation.admits(worker.grid.config.device);
}

// Finds the bytes of one request, a lane at a time.
class Locator {
 public:
  Locator(const Op* op, Warp& warp, AccessKind kind, uint32_t bytes)
      : op_(op), warp_(warp), worker_(warp.block->worker), kind_(kind), bytes_(bytes) {}

  void check_alignment(Space space, uint32_t lane, uint64_t address) const {
    if ((address & (bytes_ - 1)) != 0) throw describe(FaultKind::misaligned_address, space, lane, address);
  }

  std::byte* in_shared(uint32_t lane, uint32_t in_cluster) const {
    const auto [owner, address] = warp_.block->cluster.resolve(*warp_.block, in_cluster);
    if (uint64_t{address} + bytes_ > warp_.shared_bytes) {
      const uint32_t from_margin = address + Block::shared_margin;
      const bool near = uint64_t{from_margin} + bytes_ <= warp_.shared_bytes + 2 * Block::shared_margin;
      out_of_bounds(near, Space::shared, lane, address);
    }
    return owner.first_warp().shared + static_cast<int32_t>(address);
  }

  std::byte* in_local(uint32_t lane, uint32_t address) const {
    if (kind_ == AccessKind::atomic || kind_ == AccessKind::reduction)
      out_of_bounds(false, Space::local, lane, address);
    if (uint64_t{address} + bytes_ <= warp_.local.size()) {
      if (kind_ == AccessKind::store) warp_.local.note_write(address);
      return reinterpret_cast<std::byte*>(&warp_.local.word(lane, address)) + address % sizeof(uint32_t);
    }
    out_of_bounds(address + gpu::default_stack_bytes < warp_.local.size() + 2 * gpu::default_stack_bytes, Space::local,
                  lane, address);
    return worker_.local_margin.data() + (kind_ == AccessKind::load ? 0 : worker_.local_margin.size() / 2);
  }

  std::byte* in_parameters(uint32_t lane, uint32_t address) const {
    const std::span<const std::byte> parameters = worker_.grid.config.parameters;
    if (kind_ != AccessKind::load || uint64_t{address} + bytes_ > parameters.size()) {
      out_of_bounds(false, Space::param, lane, address);
    }
    return const_cast<std::byte*>(parameters.data()) + address;
  }

  // An address in device memory is left to in_global to check.
  std::byte* pointer_to(Space space, uint32_t lane, uint64_t address) const {
    if (is_device_memory(space)) return host_pointer(address);
    if (space == Space::shared) return in_shared(lane, address);
    return space == Space::local ? in_local(lane, address) : in_parameters(lane, address);
  }

  // Null for an access that is out of bounds, but goes on.
  const Allocation* in_global(Space space, uint32_t lane, uint64_t address) const {
    const Allocation* allocation = worker_.allocations.find(address);
    if (allocation && !allows(*allocation, kind_, worker_)) out_of_bounds(false, space, lane, address);
    if (allocation && allocation->holds(address, bytes_)) return allocation;
    const std::optional<Allocation> nearest = worker_.grid.memory.nearest(address);
    const bool near =
        nearest && nearest->has_margins() && nearest->distance_to(address) <= DeviceMemory::margin - bytes_;
    out_of_bounds(near, space, lane, address);
    return nullptr;
  }

 private:
  void out_of_bounds(bool goes_on, Space space, uint32_t lane, uint64_t address) const {
    if (!goes_on) throw describe(FaultKind::illegal_address, space, lane, address);
    const auto earlier = worker_.out_of_bounds.find(op_->site);
    if (earlier != worker_.out_of_bounds.end() && earlier->second.block_number <= warp_.block->number) return;
    worker_.out_of_bounds[op_->site] = {warp_.block->number, describe(FaultKind::out_of_bounds, space, lane, address)};
  }

  Fault describe(FaultKind kind, Space space, uint32_t lane, uint64_t address) const {
    const char* verb = kind_ == AccessKind::load ? "read" : kind_ == AccessKind::store ? "write" : "atomic";
    std::string message = format("{}{}-byte {} {} at ", kind == FaultKind::misaligned_address ? "misaligned " : "",
                                 bytes_, name_of(space), verb);
    const auto offset = static_cast<int32_t>(address);
    const Cluster& cluster = warp_.block->cluster;
    if (space == Space::shared && worker_.grid.config.cluster.is_explicit && rank_of(offset, 0) >= cluster.size()) {
      message += format("block {} of a cluster of {}", rank_of(offset, 0), cluster.size());
    } else if (space == Space::shared) {
      message += format("offset {} of the block's {} bytes", offset, warp_.shared_bytes);
    } else if (space == Space::local || space == Space::param) {
      message += format("offset {}", offset);
    } else {
      message += format("{:#x}", address);
    }
    Fault fault = warp_.block->fault(op_, warp_, lane, kind, std::move(message));
    fault.address = address;
    fault.is_in_global_memory = is_device_memory(space);
    if (fault.is_in_global_memory) fault.nearest = worker_.grid.memory.nearest(address);
    return fault;
  }

  const Op* op_;
  Warp& warp_;
  Worker& worker_;
  AccessKind kind_;
  uint32_t bytes_;
};

Space space_of(uint64_t address) {
  if (in_window(address, shared_window)) return Space::shared;
  if (in_window(address, local_window)) return Space::local;
  return in_window(address, parameter_window) ? Space::param : Space::global;
}

Mask unchanged_lanes(const Access& access) {
  Mask lanes = 0;
  if (!access.has_values()) return 0;
  if (access.stride == sizeof(uint32_t) && access.bytes == sizeof(uint32_t) &&
      access.stored.pitch == sizeof(uint32_t)) {
    const std::byte *before = access.old_value(0), *after = access.new_value(0);
    for (size_t lane = 0; lane < warp_size; ++lane) {
      uint32_t old_word = 0, new_word = 0;
      std::memcpy(&old_word, before + lane * sizeof old_word, sizeof old_word);
      std::memcpy(&new_word, after + lane * sizeof new_word, sizeof new_word);
      lanes |= lane_bits<Mask>[lane] & -Mask{old_word == new_word};
    }
    return lanes;
  }
  for (const uint32_t lane : Lanes(access.space == Space::local ? 0 : access.threads.lanes)) {
    const std::byte *before = access.old_value(lane), *after = access.new_value(lane);
    const bool is_same =
        access.bytes == 16 ? std::memcmp(before, after, 16) == 0 : are_equal(before, after, access.bytes);
    lanes |= Mask{is_same} << lane;
  }
  return lanes;
}

// An access that was merged from several is counted as one, as on a GPU, but observed as those that PTX has.
void report(const Op* op, Warp& warp, const Request& request, Access access) {
  if (DryGrid* dry = warp.block->grid.dry) {
    dry->budget.spend(work_of_access);
    dry->stores += access.kind == AccessKind::store && access.space == Space::global;
    if (dry->signature && access.space == Space::shared) return dry->signature->add_access(access);
  } else {
    warp.counters.on_access(access);
  }
  if (!warp.observer || request.is_mbarrier) return;
  const Program& program = warp.block->grid.program;
  const AccessPlan& plan = program.accesses[request.counter];
  const Operation operation(op, warp);
  const auto tell = [&] {
    access.unchanged = unchanged_lanes(access);
    warp.observer->on_access(access);
  };
  access.operation = &operation;
  access.is_volatile = plan.ordered;
  access.may_wait = plan.may_wait;
  access.engine = plan.engine;
  access.issuer = request.issuer;
  access.stored = request.stored;
  if (plan.merged_sites.empty()) return tell();
  access.bytes /= plan.merged_sites.size();
  for (const uint32_t site : plan.merged_sites) {
    access.threads.instruction = &program.sites[site].site;
    tell();
    access.offset += access.bytes;
  }
}

void locate_in(Space space, const Op* op, Warp& warp, const Request& request, Mask lanes, Targets& targets) {
  const bool may_be_usual = warp.block->grid.dry && (space == Space::shared || is_device_memory(space));
  if (may_be_usual && locate_in_bounds(space, warp, request, lanes, targets)) {
    return report(op, warp, request,
                  {threads_at(op, warp, lanes), space, request.kind, request.bytes, request.addresses, targets.pointers,
                   warp.block->worker.allocations, request.counter, targets.stride});
  }
  const auto place_of = [&](uint32_t lane) {
    return warp.block->cluster.resolve(*warp.block, request.addresses[lane]);
  };
  const Block& owner = space == Space::shared ? place_of(first_lane(lanes)).block : *warp.block;
  // Each block's shared memory gets a request of its own.
  Mask elsewhere = 0;
  for (const uint32_t lane : Lanes(space == Space::shared ? lanes : 0))
    elsewhere |= Mask{&place_of(lane).block != &owner} << lane;
  if (elsewhere != 0) locate_in(space, op, warp, request, elsewhere, targets);
  lanes &= ~elsewhere;

  const Locator locator(op, warp, request.kind, request.bytes);
  Worker& worker = warp.block->worker;
  TrackedRange& last_used = warp.access_caches[request.counter].allocation;
  PerLane<uint64_t> addresses;
  for (const uint32_t lane : Lanes(lanes)) {
    const uint64_t address = addresses[lane] = address_in(space, request.addresses[lane]);
    locator.check_alignment(space, lane, address);
    targets.pointers[lane] = locator.pointer_to(space, lane, address);
    if (space == Space::shared) addresses[lane] = place_of(lane).offset;
    if (!is_device_memory(space) || last_used.holds(address, request.bytes)) continue;
    if (const Allocation* allocation = locator.in_global(space, lane, address)) {
      last_used = worker.sums.track(*allocation, request.kind);
    }
  }
  if (DryGrid* dry = is_device_memory(space) ? worker.grid.dry : nullptr) {
    for (const uint32_t lane : Lanes(lanes))
      targets.pointers[lane] = dry->memory.pointer_to(addresses[lane], request.kind);
  }
  if (is_device_memory(space)) targets.global = lanes;
  if (space == Space::local) targets.local = lanes;
  Access access(threads_at(op, warp, lanes), space, request.kind, request.bytes, addresses, targets.pointers,
                worker.allocations, request.counter);
  access.owner = owner.number;
  report(op, warp, request, access);
}

}  // namespace

void Request::set_addresses(const Warp& warp, Slot row, uint64_t offset) {
  if (space == Space::shared || space == Space::local) {
    const uint32_t* narrow = warp.row<uint32_t>(row);
    for (uint32_t lane = 0; lane < warp_size; ++lane) addresses[lane] = static_cast<uint32_t>(narrow[lane] + offset);
  } else {
    const uint64_t* wide = warp.row<uint64_t>(row);
    for (uint32_t lane = 0; lane < warp_size; ++lane) addresses[lane] = wide[lane] + offset;
  }
}

void Request::set_addresses(const Placement& placement, uint64_t offset) {
  addresses = placement.cache->known->addresses;
  for (uint64_t& address : addresses) address = (address + offset) & (space == Space::shared ? UINT32_MAX : UINT64_MAX);
}

bool track_allocation(Warp& warp, uint64_t address, AccessKind kind, TrackedRange& range) {
  Worker& worker = warp.block->worker;
  const Allocation* allocation = worker.allocations.find(address);
  if (!allocation || !allows(*allocation, kind, worker)) return false;
  range = worker.sums.track(*allocation, kind);
  return true;
}

Targets locate(const Op* op, Warp& warp, const Request& request) {
  Targets targets;
  const QuickLocator quickly = warp.block->grid.program.quick_locator;
  if (quickly && quickly(warp, request, targets)) return targets;
  for (Mask left = request.lanes; left != 0;) {
    Space space = request.space;
    Mask lanes = left;
    if (space == Space::generic || space == Space::param) {
      space = space_of(request.addresses[first_lane(left)]);
      for (const uint32_t lane : Lanes(left)) lanes ^= space_of(request.addresses[lane]) == space ? 0 : lane_bit(lane);
      // A device function's parameters are in its frame.
      if (request.space == Space::param && space == Space::global) space = Space::local;
    }
    locate_in(space, op, warp, request, lanes, targets);
    left &= ~lanes;
  }
  return targets;
}

std::byte* locate_bytes(const Op* op, Warp& warp, uint32_t lane, uint64_t address, uint32_t bytes) {
  const Locator locator(op, warp, AccessKind::load, bytes);
  const Space space = space_of(address);
  address = address_in(space, address);
  locator.check_alignment(space, lane, address);
  std::byte* pointer = locator.pointer_to(space, lane, address);
  if (const Allocation* allocation = space == Space::global ? locator.in_global(space, lane, address) : nullptr) {
    warp.block->worker.sums.note_uncounted_read(*allocation, address, bytes);
  }
  if (DryGrid* dry = space == Space::global ? warp.block->grid.dry : nullptr) {
    pointer = dry->memory.pointer_to(address, AccessKind::load);
  }
  if (warp.observer) observe_load(op, warp, lane_bit(lane), space, address, pointer, bytes);
  return pointer;
}

void observe_load(const Op* op, Warp& warp, Mask lanes, Space space, uint64_t address, std::byte* pointer,
                  uint32_t bytes) {
  PerLane<uint64_t> addresses;
  PerLane<std::byte*> pointers;
  addresses.fill(address);
  pointers.fill(pointer);
  const Operation operation(op, warp);
  Access access{threads_at(op, warp, lanes),   space, AccessKind::load, bytes, addresses, pointers,
                warp.block->worker.allocations};
  access.operation = &operation;
  warp.observer->on_access(access);
}

}  // namespace wg::sim
