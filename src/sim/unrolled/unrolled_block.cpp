#include "sim/unrolled/unrolled_block.h"

#include <algorithm>
#include <utility>

#include "sim/exec/worker.h"

namespace wg::sim::unrolled {
namespace {

// How much further on each stream is in the block whose memory is to be prefetched.
std::vector<int64_t> distances_ahead(const Recording& recording, const Shape& block) {
  constexpr size_t steps_of_short_block = 256;
  const uint32_t blocks_ahead = recording.steps.size() < steps_of_short_block ? 2 : 1;
  Terms now, later;
  recording.domain.find_terms(block, now);
  recording.domain.find_terms({block[0] + blocks_ahead, block[1], block[2]}, later);
  std::vector<int64_t> distances;
  for (const Stream& stream : recording.streams)
    distances.push_back(recording.domain.sum_of(stream.slope, later) - recording.domain.sum_of(stream.slope, now));
  return distances;
}

}  // namespace

void remove_dead_steps(Recording& recording) {
  std::vector<bool> is_read(recording.function.values.size());
  for (auto step = recording.steps.rbegin(); step != recording.steps.rend(); ++step) {
    ir::Instruction& instruction = step->instruction;
    if (instruction.form.info().purity <= ptx::Purity::per_block &&
        std::ranges::none_of(instruction.results, [&](Value value) { return is_read[value]; })) {
      instruction.run = {};
      continue;
    }
    for (const Value value : instruction.sources) is_read[value] = true;
  }
  std::erase_if(recording.steps, [](const Step& step) { return step.instruction.is_removed(); });
}

std::unique_ptr<UnrolledBlock> UnrolledBlock::make(Recording recording, const Block& block) {
  std::optional<BlockCode> code = translate_block(recording, distances_ahead(recording, block.index),
                                                  block.first_warp(), block.grid.config.fast_paths);
  return code ? std::make_unique<UnrolledBlock>(std::move(recording), std::move(*code), block) : nullptr;
}

UnrolledBlock::UnrolledBlock(Recording recording, BlockCode code, const Block& block)
    : recording_(std::move(recording)),
      code_(std::move(code)),
      registers_(code_.register_bytes / sizeof(Line) + 1),
      scratch_(code_.scratch_bytes / sizeof(Line) + 1),
      warp_(block.first_warp()) {
  warp_.registers = registers_[0].bytes;
  warp_.scratch = scratch_[0].bytes;
  warp_.alive = all_lanes;
  warp_.partners = 0;
  for (const auto& [slot, words] : std::exchange(code_.fixed_rows, {}))
    std::ranges::copy(words, warp_.row<uint32_t>(slot));
  for (uint32_t stream = 0; !block.grid.counted && stream < recording_.streams.size(); ++stream)
    traffic_.emplace_back(recording_, stream);
  recording_.steps = std::vector<Step>();
  recording_.rows.clear();
  if (block.grid.counted) recording_.known_groups.clear();
}

uint64_t UnrolledBlock::run(Block& block, uint64_t most_neighbours) {
  const uint64_t neighbours = recording_.domain.neighbours_alike(block.index, most_neighbours);
  const std::span<const Stream> streams = recording_.streams;
  warp_.block = &block;
  warp_.stack_floor = block.first_warp().stack_floor;
  warp_.shared = block.first_warp().shared;
  auto* const origins = warp_.row<std::byte*>(0);
  for (size_t i = 0; i < streams.size(); ++i) {
    const uint64_t origin = streams[i].origin + recording_.domain.sum_of(streams[i].slope, terms_);
    origins[i] = streams[i].range.pointer_to(origin);
    if (!traffic_.empty()) traffic_[i].touch(origin, neighbours);
  }
  for (uint64_t left = neighbours;; --left) {
    if (code_.needs_cleared_shared) block.clear_shared();
    if (!block.grid.counted) {
      ++runs_;
      warp_.counters.on_start(*warp_.row<SmSlot>(code_.sm_slot) = block.worker.sums.caches().slot_of(block.number));
      for (size_t i = 0; i < streams.size(); ++i)
        traffic_[i].count(warp_.counters, streams[i].range.address_of(origins[i]));
    }
    for (const Op* op = code_.ops.data(); op;) op = op->run(op, warp_);
    if (left == 0) return neighbours;
    block.become_next();
    for (size_t i = 0; i < streams.size(); ++i) origins[i] += streams[i].slope[0];
  }
}

void UnrolledBlock::settle(LaunchSums& sums) {
  const uint64_t runs = std::exchange(runs_, 0);
  sums.add_segments(recording_.segments, runs);
  for (const auto& [access, each] : recording_.shared_requests)
    sums.add_shared(access, runs * each.requests, runs * each.further_wavefronts, runs * each.conflicts);
  for (StreamTraffic& traffic : traffic_) traffic.settle(sums);
}

size_t UnrolledBlock::bytes() const {
  return sizeof *this + code_.code_bytes + code_.ops.size() * sizeof(Op) +
         (registers_.size() + scratch_.size() + recording_.segments.size()) * sizeof(Line) +
         recording_.function.values.size() * sizeof(ir::ValueInfo);
}

}  // namespace wg::sim::unrolled
