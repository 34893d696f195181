#include "sim/ops/builtins.h"

#include <algorithm>

#include "base/containers.h"
#include "base/format.h"
#include "sim/exec/dry_grid.h"
#include "sim/ops/invocation.h"

namespace wg::sim {
namespace {

const Op* run_vprintf(const Op* op, Warp& warp) {
  Grid& grid = warp.block->grid;
  const std::lock_guard lock(grid.callbacks);
  for (const uint32_t lane : Lanes(warp.active)) {
    const Invocation call(op, warp, lane);
    if (call.argument(0) == 0) {
      call.set_result(-1);
      continue;
    }
    const Printed printed = format_device_printf(
        call.text(0), call.argument(1), [&](uint64_t address, uint32_t bytes) { return call.load(address, bytes); });
    if (grid.config.print && !grid.dry) grid.config.print(printed.text);
    call.set_result(printed.arguments);
  }
  return op + 1;
}

const Op* run_assertfail(const Op* op, Warp& warp) {
  const uint32_t first = first_lane(warp.active);
  const Invocation first_call(op, warp, first);
  Fault fault = warp.block->fault(
      op, warp, first, FaultKind::assertion,
      format("Assertion `{}` failed ({}:{})", first_call.text(0), first_call.text(1), first_call.argument(2)));
  for (const uint32_t lane : Lanes(warp.active)) {
    const Invocation call(op, warp, lane);
    const Shape block = warp.block->index, thread = warp.block->thread_index(warp, lane);
    fault.printed += format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n", call.text(1),
                            call.argument(2), call.text(3), block[0], block[1], block[2], thread[0], thread[1],
                            thread[2], call.text(0));
  }
  throw Fault(std::move(fault));
}

const Op* run_malloc(const Op* op, Warp& warp) {
  for (const uint32_t lane : Lanes(warp.active)) {
    const Invocation call(op, warp, lane);
    call.set_result(allocate_on_device(warp, call.argument(0)));
  }
  return op + 1;
}

const Op* run_free(const Op* op, Warp& warp) {
  for (const uint32_t lane : Lanes(warp.active)) {
    const uint64_t address = Invocation(op, warp, lane).argument(0);
    if (!release_on_device(warp, address)) {
      fail(op, warp, lane_bit(lane), FaultKind::illegal_address,
           format("free of {:#x}, which malloc did not return or is free already", address));
    }
  }
  return op + 1;
}

constexpr Builtin builtins[] = {
    {"vprintf", "ww", run_vprintf},
    {"__assertfail", "wwwww", run_assertfail},
    {"malloc", "w", run_malloc},
    {"free", "w", run_free},
};

}  // namespace

std::vector<std::string_view> builtin_names() { return base::transformed(builtins, &Builtin::name); }

Handler find_builtin(std::string_view name, const CallSite& call) {
  std::string arguments;
  for (const Routine::Span span : call.arguments)
    arguments += span.bytes == 4 || span.bytes == 8 ? 'w' : span.bytes == sizeof(Shape) ? 's' : '?';
  const bool is_of_runtime = name.starts_with(device_runtime_prefix);
  if (is_of_runtime) name = name.substr(0, name.find("_ptsz")).substr(device_runtime_prefix.size());
  for (const Builtin& builtin : is_of_runtime ? device_runtime_builtins() : builtins) {
    if (builtin.name == name && builtin.arguments == arguments) return builtin.run;
  }
  return nullptr;
}

uint64_t allocate_on_device(const Warp& warp, uint64_t bytes) {
  Grid& grid = warp.block->grid;
  warp.block->worker.is_unrepeatable = true;
  const uint64_t capacity = grid.config.heap_bytes;
  return grid.dry ? grid.dry->memory.allocate(bytes, capacity) : grid.memory.heap().allocate(bytes, capacity);
}

bool release_on_device(const Warp& warp, uint64_t address) {
  Grid& grid = warp.block->grid;
  warp.block->worker.is_unrepeatable = true;
  return grid.dry || address == 0 || grid.memory.heap().release(address);
}

}  // namespace wg::sim
