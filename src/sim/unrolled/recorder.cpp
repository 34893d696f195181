#include "sim/unrolled/recorder.h"

#include <algorithm>

#include "sim/exec/worker.h"

namespace wg::sim::unrolled {
namespace {

constexpr size_t most_steps = 1 << 13;
constexpr uint64_t most_ops_run = 1 << 15, most_lines = 1 << 16;

using Need = Step::Need;

// With the same sources and lanes, they give the same results.
bool is_among_lanes(Opcode opcode) { return ptx::info_of(opcode).family == ptx::Family::collective; }

bool only_sends_warps_on(const ir::Instruction& instruction) {
  const ptx::OpcodeInfo& info = instruction.form.info();
  return info.flow == ptx::Flow::branch || instruction.is(Opcode::syncthreads) || instruction.is(Opcode::exit) ||
         (info.family == ptx::Family::barrier && instruction.results.empty() && !instruction.form.has(Flag::cluster));
}

}  // namespace

Recorder::Recorder(const Block& block)
    : block_(block),
      input_(*block.grid.program.jit_input),
      recording_{ir::Function(*input_.image), {block.grid.config.grid, block.index}},
      threads_left_(volume_of(block.grid.config.block)) {
  recording_.segments = block.worker.sums.segments();
}

bool Recorder::places_group(const ir::Instruction& instruction) {
  return instruction.is(Opcode::place_pointers) || instruction.is(Opcode::place_indices) ||
         instruction.is(Opcode::place_shared) || instruction.is(Opcode::place_fixed);
}

void Recorder::note(const ir::Instruction& instruction, const Op& op, const Warp& warp) {
  if (state_ != State::recording || warp.block != &block_) return;
  if (++recording_.ops_run > most_ops_run || recording_.steps.size() > most_steps || lines_ > most_lines) {
    state_ = State::unsuitable_block;
  } else if (places_group(instruction)) {
    note_group(instruction, op, warp);
  } else if (instruction.form.has(Flag::placed)) {
    add_step(instruction, warp, Need::thread);
  } else if (only_sends_warps_on(instruction)) {
    note_control(instruction, op, warp);
  } else if (instruction.form.info().purity <= ptx::Purity::per_block && instruction.all_slots == nullptr) {
    note_arithmetic(instruction, warp, Need::lanes_or_more);
  } else if (is_among_lanes(instruction.form.opcode) && warp.partners == 0) {
    note_arithmetic(instruction, warp, Need::lanes);
  } else if (!instruction.is(Opcode::note_poll) && !instruction.is(Opcode::unwind)) {
    state_ = State::unsuitable_kernel;
  }
}

void Recorder::note_control(const ir::Instruction& instruction, const Op& op, const Warp& warp) {
  // The second source of a warp_sync is for its partners, and those end the recording.
  const size_t deciding = instruction.is(Opcode::warp_sync) ? 1 : instruction.sources.size();
  const auto is_same = [&](const Warp& one) {
    return std::ranges::all_of(std::span(instruction.sources).first(deciding),
                               [&](Value value) { return registers_.is_same_in_all_blocks(one, value); });
  };
  // A barrier_if may take along other warps that are at it, and what a loop polls decides when it yields.
  const bool is_the_same_for_others =
      !instruction.is(Opcode::barrier_if) ||
      std::ranges::all_of(block_.warps(), [&](const Warp& other) { return other.resume != &op || is_same(other); });
  const bool may_repeat = op.next <= 0 || (instruction.is(Opcode::branch) && op.taken <= 0);
  if (!is_same(warp) || !is_the_same_for_others || (may_repeat && warp.jump_state().poll_hash != 0)) {
    state_ = State::unsuitable_kernel;
  } else if (instruction.is(Opcode::exit) && (threads_left_ -= count_lanes(warp.active)) == 0) {
    state_ = State::complete;
  }
}

std::optional<Slope> Recorder::slope_of_result(const ir::Instruction& instruction, const Warp& warp) {
  if (instruction.is(Opcode::read_ctaid)) return recording_.domain.axis(instruction.mode);
  if (instruction.form.info().purity == ptx::Purity::per_block) return std::nullopt;
  const auto is_same = [&](Value value) { return registers_.is_same_in_all_blocks(warp, value); };
  if (std::ranges::all_of(instruction.sources, is_same)) return Slope{};
  if (instruction.results.size() != 1) return std::nullopt;
  std::vector<Operand> sources;
  for (const Value value : instruction.sources) {
    const std::optional<Slope> slope = registers_.slope_of(warp, value);
    if (!slope) return std::nullopt;
    sources.push_back({*slope, registers_.recorded(warp, value)});
  }
  return unrolled::slope_of_result(instruction.form, sources, warp.active, recording_.domain);
}

void Recorder::note_arithmetic(const ir::Instruction& instruction, const Warp& warp, Need need) {
  const std::optional<Slope> slope = slope_of_result(instruction, warp);
  if (!slope || !is_flat(*slope)) return static_cast<void>(add_step(instruction, warp, need, slope));
  for (const Value value : instruction.results) registers_.write_same_in_all_blocks(warp, value);
}

Step& Recorder::add_step(const ir::Instruction& instruction, const Warp& warp, Need need, std::optional<Slope> slope) {
  Step step{instruction, warp.active, need, warp.index, static_cast<uint32_t>(warp.counters.turn())};
  for (Value& value : step.instruction.sources)
    value = input_.values[value].width == Width::placement ? placements_.at(value) : registers_.read(warp, value);
  for (Value& value : step.instruction.results) value = registers_.write(warp, value, slope);
  return recording_.steps.emplace_back(std::move(step));
}

std::optional<Slope> Recorder::slope_of_addresses(const ir::Instruction& instruction, const Warp& warp) {
  if (instruction.is(Opcode::place_fixed)) return Slope{};
  const std::optional<Slope> slope = registers_.slope_of(warp, instruction.sources[0]);
  if (!slope || !instruction.is(Opcode::place_indices)) return slope;
  const std::optional<Slope> array = registers_.slope_of(warp, instruction.sources[1]);
  const auto& group = *reinterpret_cast<const AccessGroup*>(instruction.immediate);
  if (!array) return std::nullopt;
  keep_from_wrapping({*slope, registers_.recorded(warp, instruction.sources[0])}, group.bias != 0 ? ptx::s32 : ptx::u32,
                     warp.active, recording_.domain);
  return combined(*array, group.unit, *slope);
}

void Recorder::note_group(const ir::Instruction& instruction, const Op& op, const Warp& warp) {
  const auto& group = op.detail<AccessGroup>();
  const Placement& placement = *warp.row<Placement>(op.slot[0]);
  if (placement.layout == LaneLayout::unplaced) {
    state_ = State::unsuitable_block;
    return;
  }
  const bool is_fixed = instruction.is(Opcode::place_fixed);
  const Value own = is_fixed ? instruction.sources[0] : instruction.results[0];
  const std::optional<Slope> slope = slope_of_addresses(instruction, warp);
  const bool is_known = slope && (group.kind == AccessKind::load || group.kind == AccessKind::store) &&
                        recording_.domain.is_moderate(*slope) &&
                        std::ranges::all_of(*slope, [&](int64_t weight) { return weight % group.bytes == 0; }) &&
                        (!placement.is_shared || is_flat(*slope));
  // The handler gives back a turn for a generic access to shared memory.
  const auto turn =
      static_cast<uint32_t>(warp.counters.turn() + (group.space == ptx::Space::generic && placement.is_shared));
  if (!is_known) {
    ir::Instruction moving = instruction;
    if (is_fixed) {
      moving.form = {Opcode::place_shared};
      moving.results = {own};
      moving.sources.erase(moving.sources.begin());
    }
    Step& step = add_step(moving, warp, Need::thread);
    step.turn = turn;
    placements_[own] = step.instruction.results[0];
    return;
  }
  placements_[own] = recording_.function.new_value(Width::placement);
  KnownGroup& known = recording_.known_groups[placements_[own]] = {.group = &group, .lanes = warp.active, .turn = turn};
  const PerLane<int32_t>& offsets = placement.offsets->bytes;
  int32_t least = INT32_MAX;
  for (const uint32_t lane : Lanes(warp.active)) least = std::min(least, offsets[lane]);
  for (const uint32_t lane : Lanes(warp.active)) known.offsets[lane] = offsets[lane] - least;
  known.bytes = std::ranges::max(known.offsets) + group.span;
  if (!placement.is_shared) return add_to_stream(known, placement.origin + least, placement.cache->allocation, *slope);
  known.lowest = placement.origin + least - warp.shared;
  PerLane<uint32_t> addresses;
  for (uint32_t lane = 0; lane < warp_size; ++lane) addresses[lane] = known.lowest + known.offsets[lane];
  const BankTraffic banks = shared_traffic(addresses, warp.active, group.bytes, group.kind);
  SharedRequests& counted = recording_.shared_requests[op.counter];
  ++counted.requests;
  counted.further_wavefronts += banks.wavefronts - 1;
  counted.conflicts += banks.conflicts;
}

void Recorder::add_to_stream(KnownGroup& known, const std::byte* lowest, const TrackedRange& range,
                             const Slope& slope) {
  // Native code then reaches all of a stream with 32 bits.
  constexpr uint64_t reach = 1 << 26;
  const uint64_t address = range.address_of(lowest);
  std::vector<Stream>& streams = recording_.streams;
  auto stream = std::ranges::find_if(streams, [&](const Stream& other) {
    return other.range.footprint == range.footprint && other.slope == slope &&
           address - other.origin + reach < 2 * reach;
  });
  if (stream == streams.end()) {
    const Allocation& allocation = *block_.worker.allocations.find(address);
    stream = streams.insert(stream, {range, slope, address, allocation.may_be_aliased()});
  }
  known.stream = stream - streams.begin();
  known.lowest = static_cast<int64_t>(address - stream->origin);
  // A stream lists them for each place in a line at which it may start.
  uint64_t weights = line_bytes;
  for (const int64_t weight : slope) weights |= weight;
  const uint32_t lines = std::min(warp_size, (known.bytes - known.group->span) / line_bytes + 2);
  lines_ += known.group->members.size() * lines * (line_bytes >> std::countr_zero(weights));
  recording_.domain.limit(slope, Wide{range.begin} - address, Wide{range.begin + range.size} - address - known.bytes);
}

Recording Recorder::finish() {
  const std::vector<SegmentSums>& now = block_.worker.sums.segments();
  for (size_t i = 0; i < now.size(); ++i) {
    SegmentSums& sums = recording_.segments[i];
    sums = {now[i].executions - sums.executions, now[i].idle_lanes - sums.idle_lanes,
            now[i].divergences - sums.divergences};
  }
  return std::move(recording_);
}

}  // namespace wg::sim::unrolled
