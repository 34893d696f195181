#include "sim/unrolled/unroller.h"

#include <algorithm>

#include "sim/exec/worker.h"
#include "sim/native/native_code.h"
#include "sim/unrolled/recorder.h"
#include "sim/unrolled/unrolled_block.h"

namespace wg::sim::unrolled {
namespace {

constexpr size_t most_unrolled_blocks = 8;

const Op* stop_after_op(const Op* /*op*/, Warp& /*warp*/) { return nullptr; }

}  // namespace

Unroller::Unroller() = default;
Unroller::~Unroller() = default;

const Op* Unroller::run_stand_in(const Op* /*op*/, Warp& warp) {
  Block& block = *warp.block;
  UnrolledBlock& unrolled = *block.worker.unroller.chosen_;
  // Its neighbours along x need none of what starts and ends an ordinary block.
  uint64_t neighbours =
      std::min<uint64_t>(block.worker.blocks_claimed_next(), block.grid.config.grid[0] - 1 - block.index[0]);
  for (;; --neighbours, block.become_next()) {
    neighbours -= unrolled.run(block, neighbours);
    if (neighbours == 0 || !unrolled.admit({block.index[0] + 1, block.index[1], block.index[2]})) break;
  }
  block.retire(warp);
  return nullptr;
}

const Op* Unroller::stand_in_for(const Block& block) {
  static constexpr Op stand_in{run_stand_in};
  if (recorder_) finish_recording(block);
  if (!block.worker.has_one_block()) return nullptr;
  const auto found = std::ranges::find_if(blocks_, [&](const auto& unrolled) { return unrolled->admit(block.index); });
  if (found == blocks_.end()) return nullptr;
  chosen_ = found->get();
  return &stand_in;
}

const Op* Unroller::run_recorded(const Op* op, Warp& warp) {
  const Unroller& unroller = warp.block->worker.unroller;
  const Program& program = warp.block->grid.program;
  const size_t index = op - unroller.recorded_ops_.data();
  const ir::Instruction& instruction = program.jit_input->code[index];
  const Handler handler = program.native_code->handlers()[index];
  const bool is_told_afterwards = Recorder::places_group(instruction);
  if (unroller.recorder_ && !is_told_afterwards) unroller.recorder_->note(instruction, *op, warp);
  // Only the end of a segment needs its own place. The others come back here, so that no frames pile up.
  if (std::ranges::binary_search(program.jit_input->segment_starts, index + 1)) return handler(op, warp);
  const std::array<Op, 2> alone{*op, Op{stop_after_op}};
  handler(alone.data(), warp);
  if (unroller.recorder_ && is_told_afterwards) unroller.recorder_->note(instruction, *op, warp);
  return op + 1;
}

// A launch that has been repeated is likely to be as often again.
uint64_t Unroller::blocks_to_come(const Grid& grid) const {
  const uint64_t end = grid.end_block;
  const uint64_t left = (end - std::min<uint64_t>(end, grid.next_block)) / std::max(grid.workers_advancing.load(), 1U);
  return left + blocks_of_repeats_;
}

void Unroller::begin_repeat(bool has_other_inputs, uint64_t blocks_before) {
  blocks_of_repeats_ += blocks_before;
  if (!has_other_inputs) return;
  blocks_.clear();
  recorder_.reset();
  blocks_of_repeats_ = 0;
  fresh_since_ = next_attempt_ = ordinary_blocks_;
}

size_t Unroller::bytes() const {
  size_t sum = recorded_ops_.size() * sizeof(Op);
  for (const std::unique_ptr<UnrolledBlock>& block : blocks_) sum += block->bytes();
  return sum;
}

bool Unroller::is_worth_recording(const Block& block) const {
  // Recording a block takes as long as running some thirty.
  constexpr uint64_t fewest_blocks = 384, most_instructions = 1 << 13;
  const Grid& grid = block.grid;
  const Program& program = grid.program;
  if (!program.native_code || program.native_code->cannot_be_unrolled || program.polls || program.routines.size() > 1 ||
      program.routines[0].frame_bytes > 0 || blocks_.size() == most_unrolled_blocks || !block.worker.has_one_block()) {
    return false;
  }
  return grid.config.jit == Jit::at_once ||
         (blocks_to_come(grid) >= fewest_blocks &&
          block.worker.sums.warp_instructions() <= most_instructions * ordinary_blocks_);
}

const Op* Unroller::ops_to_record(const Block& block) {
  // The first blocks show how long a block is, and are seldom like the others.
  constexpr uint64_t blocks_before_first = 2, least_between = 32;
  const bool is_eager = block.grid.config.jit == Jit::at_once;
  if (++ordinary_blocks_ <= std::max(next_attempt_, fresh_since_ + blocks_before_first) && !is_eager) return nullptr;
  next_attempt_ = 2 * ordinary_blocks_ - fresh_since_ + least_between;
  if (!is_worth_recording(block)) return nullptr;
  if (recorded_ops_.empty()) {
    recorded_ops_ = block.grid.program.ops;
    for (Op& op : recorded_ops_) op.run = run_recorded;
  }
  recorder_ = std::make_unique<Recorder>(block);
  return recorded_ops_.data();
}

void Unroller::finish_recording(const Block& block) {
  // In nanoseconds.
  constexpr uint64_t cost_of_any = 60'000, cost_of_step = 2'500, saving_of_op = 3, saving_of_group = 12;
  constexpr uint64_t samples = 64;
  const std::unique_ptr<Recorder> recorder = std::move(recorder_);
  const Grid& grid = block.grid;
  if (recorder->state() == Recorder::State::unsuitable_kernel) grid.program.native_code->cannot_be_unrolled = true;
  if (recorder->state() != Recorder::State::complete) return;
  Recording recording = recorder->finish();
  remove_dead_steps(recording);

  uint64_t gained = 0,
           saving = saving_of_op * (recording.ops_run - std::min(recording.ops_run, recording.steps.size()));
  for (const auto& [placement, known] : recording.known_groups) saving += known.stream ? saving_of_group : 0;
  for (uint64_t sample = 1; sample <= samples; ++sample) {
    const Shape index = index_in(grid.config.grid, (sample * 0x9e3779b97f4a7c15 >> 8) % volume_of(grid.config.grid));
    Terms terms;
    gained += recording.domain.find_terms(index, terms) &&
              std::ranges::none_of(blocks_, [&](const auto& other) { return other->admit(index); });
  }
  const uint64_t blocks = blocks_to_come(grid) * gained / samples;
  if (grid.config.jit != Jit::at_once && blocks <= (cost_of_any + cost_of_step * recording.steps.size()) / (saving + 1))
    return;
  if (auto unrolled = UnrolledBlock::make(std::move(recording), block))
    blocks_.push_back(std::move(unrolled));
  else
    grid.program.native_code->cannot_be_unrolled = true;
}

void Unroller::settle(LaunchSums& sums) {
  // It would take these counts for its block's.
  recorder_.reset();
  for (const std::unique_ptr<UnrolledBlock>& block : blocks_) block->settle(sums);
}

}  // namespace wg::sim::unrolled
