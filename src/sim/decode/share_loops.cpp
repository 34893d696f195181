// The warps of a block mostly load neighbouring or the same lines. If each ran a long loop to its end, the host's
// caches would have lost those lines before the next warp came to them.
#include <algorithm>

#include "sim/decode/compile.h"
#include "sim/exec/warp.h"
#include "sim/ops/load_store.h"

namespace wg::sim {

void mark_shared_loops(ir::Function& kernel) {
  // How many segments before each one load from global memory, and how many end at a barrier.
  std::vector<uint32_t> loads{0}, barriers{0};
  for (const ir::Segment& segment : kernel.segments) {
    loads.push_back(loads.back() + std::ranges::any_of(segment.code, [](const ir::Instruction& instruction) {
                      const ptx::Space space = std::bit_cast<TransferMode>(instruction.mode).space;
                      return instruction.is(Opcode::ld) &&
                             (space == ptx::Space::global || space == ptx::Space::generic);
                    }));
    const ir::Instruction& last = segment.code.back();
    barriers.push_back(barriers.back() +
                       (last.is(Opcode::syncthreads) || last.form.info().family == ptx::Family::barrier));
  }
  for (uint32_t end = 0; end < kernel.segments.size(); ++end) {
    ir::Instruction& last = kernel.segments[end].code.back();
    if (!last.is(Opcode::jump) && !last.is(Opcode::branch)) continue;
    for (const std::optional<Label> label : {last.next, last.taken}) {
      const uint32_t start = label ? kernel.label_segments[*label] : end + 1;
      if (start <= end && loads[end + 1] > loads[start] && barriers[end + 1] == barriers[start])
        last.mode = Warp::passes_in_turn;
    }
  }
}

}  // namespace wg::sim
