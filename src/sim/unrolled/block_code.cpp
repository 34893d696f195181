#include "sim/unrolled/block_code.h"

#include <algorithm>

#include "sim/decode/compile.h"
#include "sim/unrolled/known_accesses.h"

namespace wg::sim::unrolled {
namespace {

using namespace native;

const Op* end_block(const Op* /*op*/, Warp& /*warp*/) { return nullptr; }
const Op* start_again_at(const Op* op, Warp& /*warp*/) { return op; }

class BlockTranslator {
 public:
  BlockTranslator(const Recording& recording, std::vector<int64_t> ahead, Assembler& assembler, FastPaths fast_paths)
      : recording_(recording),
        steps_(recording.steps),
        x_(assembler),
        fast_paths_(fast_paths),
        code_{.sm_slot = static_cast<Slot>(recording.streams.size() * sizeof(void*))},
        values_(recording, builder_, code_.sm_slot + sizeof(SmSlot)),
        accesses_(recording, builder_, std::move(ahead)) {}

  BlockCode run() {
    add_entry();
    for (size_t first = 0, end = 0; first < steps_.size(); first = end) {
      if ((end = end_of_lanewise(first)) > first)
        lower_lanewise(first, end);
      else
        lower_alone(steps_[end++]);
      for (size_t step = first; step < end; ++step) values_.release_after(step);
    }
    add_handler({end_block});
    add_jump_to_handlers();
    code_.needs_cleared_shared = accesses_.finish();
    builder_.code.emit(1, false);
    code_.register_bytes = values_.register_bytes();
    code_.fixed_rows = std::move(values_.fixed_rows);
    code_.scratch_bytes = builder_.code.scratch_bytes();
    code_.code_bytes = x_.getSize();
    return std::move(code_);
  }

 private:
  // What handlers find in the warp.
  struct Thread {
    Mask lanes = 0;
    std::optional<std::pair<uint32_t, uint32_t>> warp_and_turn;
  };

  // The steps whose chunks can each be done alone. A store ends them, if none of them may read what it writes.
  size_t end_of_lanewise(size_t first) const {
    std::vector<Region> loaded;
    for (size_t end = first; end < steps_.size(); ++end) {
      const ir::Instruction& instruction = steps_[end].instruction;
      const KnownGroup* known = accesses_.group_of(instruction);
      if (!known && !can_lower(instruction)) return end;
      if (!known) continue;
      const bool was_loaded = std::ranges::count(loaded, accesses_.region_of(*known)) > 0;
      if (instruction.is(Opcode::st)) return was_loaded ? end : end + 1;
      if (!was_loaded) loaded.push_back(accesses_.region_of(*known));
    }
    return steps_.size();
  }

  // Of the vectors that one chunk computes.
  uint32_t most_live_vectors(size_t first, size_t end) const {
    std::vector<int32_t> changes(end - first + 1);
    for (size_t step = first; step < end; ++step) {
      for (const Value value : steps_[step].instruction.results) {
        const int32_t vectors = recording_.function.values[value].width == Width::wide ? 2 : 1;
        changes[step - first] += vectors;
        changes[std::min(values_.last_use(value), end) - first] -= vectors;
      }
    }
    int32_t live = 0, most = 0;
    for (const int32_t change : changes) most = std::max(most, live += change);
    return most;
  }

  // Chunks that take turns at each step hide its latency, but need more registers.
  void lower_lanewise(size_t first, size_t end) {
    constexpr uint32_t most_for_two_chunks = 6;
    be_native();
    const uint32_t together = most_live_vectors(first, end) <= most_for_two_chunks ? 2 : 1;
    for (uint32_t first_chunk = 0; first_chunk < chunks; first_chunk += together) {
      for (const Step& step : steps_.subspan(first, end - first)) {
        for (uint32_t chunk = first_chunk; chunk < first_chunk + together; ++chunk) {
          if (lanes_of_chunk(step.lanes, chunk) != 0) lower_chunk(step.instruction, chunk);
        }
      }
    }
  }

  void lower_chunk(const ir::Instruction& instruction, uint32_t chunk) {
    sources_.clear();
    for (const Value value :
         std::span(instruction.sources).first(instruction.sources.size() - instruction.is_transfer()))
      sources_.push_back(&values_.read(value, chunk));
    if (instruction.is(Opcode::st)) return accesses_.store(instruction, chunk, sources_);
    const std::vector<Chunk> results = instruction.is(Opcode::ld) ? accesses_.load(instruction, chunk)
                                                                  : lower_arithmetic(builder_, instruction, sources_);
    for (size_t i = 0; i < results.size(); ++i) values_.write(instruction.results[i], chunk, results[i]);
  }

  void lower_alone(const Step& step) {
    const ir::Instruction& instruction = step.instruction;
    if (!instruction.is(Opcode::shfl) || !values_.constant_word(instruction.sources[1], 0)) return call_handler(step);
    be_native();
    for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
      if (lanes_of_chunk(step.lanes, chunk) != 0) values_.write(instruction.results[0], chunk, {shuffled(step, chunk)});
    }
  }

  // As run_shuffle.
  NodeId shuffled(const Step& step, uint32_t chunk) {
    WordSources sources;
    for (uint32_t word = 0; word < chunk_lanes; ++word) {
      if (!has_lane(step.lanes, chunk * chunk_lanes + word)) continue;
      const uint32_t lane = *values_.constant_word(step.instruction.sources[1], chunk * chunk_lanes + word);
      sources[word] = has_lane(step.lanes, lane)
                          ? WordSource{builder_.exact(values_.read(step.instruction.sources[0], lane / chunk_lanes)),
                                       lane % chunk_lanes}
                          : WordSource{builder_.constant(0), word};
    }
    return assemble(builder_, sources);
  }

  void call_handler(const Step& step) {
    // Handlers call each other, and a build without optimisation gives each call a frame.
    constexpr uint32_t longest_chain = 64;
    const ir::Instruction& instruction = step.instruction;
    const bool accesses = instruction.form.has(Flag::placed);
    const bool suits = step.need == Step::Need::lanes_or_more
                           ? (step.lanes & ~thread_.lanes) == 0
                           : step.lanes == thread_.lanes && (step.need == Step::Need::lanes ||
                                                             thread_.warp_and_turn == std::pair(step.warp, step.turn));
    const auto needs_code = [&](Value value) { return values_.needs_code_for_row(value); };
    if (!suits || code_.ops.size() % longest_chain == 0 || std::ranges::any_of(instruction.sources, needs_code))
      be_native();
    Op op = op_of(instruction, fast_paths_, false);
    op.unmasked = true;
    for (size_t i = 0; i < instruction.sources.size(); ++i)
      op.slot.at(instruction.results.size() + i) = values_.put_in_row(instruction.sources[i]);
    for (size_t i = 0; i < instruction.results.size(); ++i) op.slot[i] = values_.make_row(instruction.results[i]);
    if (accesses) accesses_.make_way_for(instruction);
    if (!suits) become(step);
    add_handler(op);
    const ptx::Space space = accesses ? mode_of(instruction).space : ptx::Space::shared;
    if (space != ptx::Space::shared && thread_.warp_and_turn) ++thread_.warp_and_turn->second;
    // A generic access takes a turn or not, as its addresses have it.
    if (space == ptx::Space::generic || (!accesses && step.need == Step::Need::thread && is_generic_group(instruction)))
      thread_.warp_and_turn.reset();
  }

  static bool is_generic_group(const ir::Instruction& place) {
    return reinterpret_cast<const AccessGroup*>(place.immediate)->space == ptx::Space::generic;
  }

  void become(const Step& step) {
    thread_ = {step.need == Step::Need::lanes_or_more ? all_lanes : step.lanes};
    if (step.need == Step::Need::thread) thread_.warp_and_turn = {step.warp, step.turn};
    builder_.code.interrupt([this, thread = thread_] {
      const Warp& warp = x_.example;
      x_.mov(x_.active(), thread.lanes);
      if (!thread.warp_and_turn) return;
      x_.mov(x_.dword[x_.in_warp(&warp.index)], thread.warp_and_turn->first);
      static_assert(offsetof(SmSlot, turn) == 0 && sizeof(SmSlot) == 16);
      x_.mov(x_.result, x_.qword[x_.registers + code_.sm_slot]);
      x_.add(x_.result, thread.warp_and_turn->second);
      x_.mov(x_.qword[x_.in_warp(&warp.counters.turn())], x_.result);
      x_.mov(x_.result, x_.qword[x_.registers + code_.sm_slot + 8]);
      x_.mov(x_.qword[x_.in_warp(&warp.counters.turn()) + 8], x_.result);
    });
  }

  // The handlers that follow may change what native code has yet to read, so its jump to them is added only after them.
  void add_jump_to_handlers() {
    builder_.code.interrupt([this, index = *first_handler_] { x_.leave_for(&code_.ops[index], code_.ops[index].run); });
    first_handler_.reset();
  }

  void add_handler(const Op& op) {
    if (!first_handler_) first_handler_ = code_.ops.size();
    code_.ops.push_back(op);
  }

  void be_native() {
    if (!first_handler_) return;
    add_jump_to_handlers();
    add_entry();
  }

  void add_entry() {
    builder_.code.interrupt([this, index = code_.ops.size()] {
      code_.ops[index].run = x_.getCurr<Handler>();
      x_.enter();
      Xbyak::Label has_room;
      x_.cmp(x_.rsp, x_.ptr[x_.in_warp(&x_.example.stack_floor)]);
      x_.jae(has_room);
      x_.leave_for(&code_.ops[index], start_again_at);
      x_.L(has_room);
      x_.mov(x_.registers, x_.ptr[x_.in_warp(&x_.example.registers)]);
    });
    code_.ops.emplace_back();
  }

  const Recording& recording_;
  const std::span<const Step> steps_;
  Assembler& x_;
  const FastPaths fast_paths_;
  BlockCode code_;
  Builder builder_{x_};
  BlockValues values_;
  KnownAccesses accesses_;
  std::vector<Chunk*> sources_;
  Thread thread_;
  std::optional<size_t> first_handler_;  // Of those that the Ops end with.
};

}  // namespace

std::optional<BlockCode> translate_block(const Recording& recording, std::vector<int64_t> ahead, const Warp& example,
                                         FastPaths fast_paths) try {
  // Far more than any step takes. Pages that are not written cost nothing.
  const size_t steps = recording.steps.size() + 16, constant_bytes = steps * 1024, code_bytes = steps * 4096;
  auto pages = std::make_unique<platform::Pages>(constant_bytes + code_bytes, platform::Pages::Use::sparse);
  Assembler assembler(*pages, constant_bytes, code_bytes, example);
  BlockCode code = BlockTranslator(recording, std::move(ahead), assembler, fast_paths).run();
  if (!pages->turn_into_code()) return std::nullopt;
  code.pages = std::move(pages);
  return code;
} catch (const std::exception&) {
  // There was no room, and ordinary blocks need no more than they have.
  return std::nullopt;
}

}  // namespace wg::sim::unrolled
