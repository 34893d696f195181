// Shuffles, votes, matches and reductions among the lanes of a warp.
#include <algorithm>

#include "sim/ops/collectives.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/float_modes.h"

namespace wg::sim {
namespace {

template <class T>
PerLane<T> contributions(const Warp& warp, Slot slot) {
  PerLane<T> values;
  for (uint32_t lane = 0; lane < warp_size; ++lane) values[lane] = read_lane<T>(warp, slot, lane);
  for (const uint32_t lane : Lanes(warp.partners)) values[lane] = static_cast<T>(warp.delivered[lane]);
  return values;
}

Mask group_of(const Warp& warp, Slot members, uint32_t lane) {
  return warp.row<Mask>(members)[lane] & (warp.active | warp.partners);
}

enum class ShuffleMode : uint16_t { up, down, bfly, idx };

// Slots: the lane that each one reads, whether that was in range, the lane or distance asked for, and the bounds.
void find_shuffle_sources(const Op& op, const Warp& warp) {
  const auto mode = static_cast<ShuffleMode>(op.mode);
  const int32_t *asked = warp.row<int32_t>(op.slot[2]), *bounds = warp.row<int32_t>(op.slot[3]);
  PerLane<uint32_t> sources;
  Mask in_range = 0;
  for (uint32_t lane = 0; lane < warp_size; ++lane) {
    const int32_t b = asked[lane] & 31, c = bounds[lane];
    const int32_t self = lane, segment = c >> 8 & 31, first = self & segment, bound = first | (c & 31 & ~segment);
    const int32_t source = mode == ShuffleMode::up     ? self - b
                           : mode == ShuffleMode::down ? self + b
                           : mode == ShuffleMode::bfly ? self ^ b
                                                       : first | (b & ~segment);
    const int32_t room = mode == ShuffleMode::up ? source - bound : bound - source;
    sources[lane] = room >= 0 ? source : self;
    in_range |= static_cast<Mask>(~room) >> 31 << lane;
  }
  write_lanes(op, warp, op.slot[0], sources);
  warp.set_predicate(op.slot[1], in_range);
}

// Slots: the members, and the lane that each one reads.
const Op* observe_shuffle(const Op* op, Warp& warp) {
  warp.observer->on_shuffle(threads_at(op, warp, warp.active), *warp.row<PerLane<Mask>>(op->slot[0]),
                            *warp.row<PerLane<uint32_t>>(op->slot[1]));
  return op + 1;
}

enum class VoteMode : uint16_t { all, any, uni, ballot };

const Op* run_vote(const Op* op, Warp& warp) {
  Mask yes = warp.predicate(op->slot[1]) & warp.active, holds = 0;
  for (const uint32_t lane : Lanes(warp.partners)) yes |= warp.delivered[lane] != 0 ? lane_bit(lane) : 0;
  const auto mode = static_cast<VoteMode>(op->mode);
  const bool one_group =
      warp.active == all_lanes && std::ranges::count(*warp.row<PerLane<Mask>>(op->slot[2]), all_lanes) == warp_size;
  if (one_group && mode == VoteMode::ballot) {
    warp.row<PerLane<Mask>>(op->slot[0])->fill(yes);
    return run_next(op, warp);
  }
  for (const uint32_t lane : Lanes(one_group ? 1 : warp.active)) {
    const Mask group = group_of(warp, op->slot[2], lane), ballot = yes & group;
    if (mode == VoteMode::ballot) write_lane(warp, op->slot[0], lane, ballot);
    const bool result = mode == VoteMode::any ? ballot != 0 : ballot == group || (mode == VoteMode::uni && ballot == 0);
    if (result) holds |= one_group ? all_lanes : lane_bit(lane);
  }
  if (mode != VoteMode::ballot) warp.set_predicate(op->slot[0], holds);
  return run_next(op, warp);
}

// Slots: the mask, whether all match, the value, the members. The mode is 1 for match.all.
template <class T>
void find_matches(const Op& op, const Warp& warp) {
  const PerLane<T> values = contributions<T>(warp, op.slot[2]);
  for (Mask left = warp.active; left != 0;) {
    const T value = values[first_lane(left)];
    Mask equal = 0;
    for (uint32_t other = 0; other < warp_size; ++other) equal |= Mask{values[other] == value} << other;
    for (const uint32_t lane : Lanes(equal & left)) {
      const Mask group = group_of(warp, op.slot[3], lane), same = equal & group;
      write_lane(warp, op.slot[0], lane, op.mode == 0 || same == group ? same : 0);
      write_lane(warp, op.slot[1], lane, same == group);
    }
    left &= ~equal;
  }
}

enum class ReduxMode : uint16_t { add, min, max, bit_and, bit_or, bit_xor };

template <class T>
T reduce_pair(ReduxMode mode, T a, T b) {
  switch (mode) {
    case ReduxMode::add: return static_cast<uint32_t>(a) + static_cast<uint32_t>(b);
    case ReduxMode::min: return std::min(a, b);
    case ReduxMode::max: return std::max(a, b);
    case ReduxMode::bit_and: return a & b;
    case ReduxMode::bit_or: return a | b;
    default: return a ^ b;
  }
}

// min or max, as the mode's lowest bits say. The rest are FloatFlags, of which .xorsign's stands for .abs.
uint32_t reduce_floats(ReduxMode flags, uint32_t a, uint32_t b) {
  const Mode mode{static_cast<uint16_t>(flags)}, plain{static_cast<uint16_t>(mode.bits & propagates_nan)};
  const uint32_t kept = mode.has(xors_signs) ? INT32_MAX : UINT32_MAX;
  const auto extreme =
      mode.has(static_cast<uint16_t>(ReduxMode::min)) ? float_extreme<true, float> : float_extreme<false, float>;
  return std::bit_cast<uint32_t>(
      finished(plain, extreme(plain, std::bit_cast<float>(a & kept), std::bit_cast<float>(b & kept))));
}

// If it is `idempotent`, the first value is combined with itself too.
template <class T, auto combine = reduce_pair<T>, bool idempotent = false>
const Op* run_redux(const Op* op, Warp& warp) {
  const PerLane<T> values = contributions<T>(warp, op->slot[1]);
  Mask summed = 0;
  T total = 0;
  for (const uint32_t lane : Lanes(warp.active)) {
    const Mask group = group_of(warp, op->slot[2], lane) | lane_bit(lane);
    if (std::exchange(summed, group) != group) {
      total = values[first_lane(group)];
      for (const uint32_t other : Lanes(idempotent ? group : group & (group - 1))) {
        total = combine(static_cast<ReduxMode>(op->mode), total, values[other]);
      }
    }
    write_lane(warp, op->slot[0], lane, total);
  }
  return run_next(op, warp);
}

const Op* run_activemask(const Op* op, Warp& warp) {
  for (const uint32_t lane : Lanes(warp.active)) write_lane(warp, op->slot[0], lane, warp.active);
  return run_next(op, warp);
}

const Op* run_elect(const Op* op, Warp& warp) {
  for (const uint32_t lane : Lanes(warp.active)) {
    const uint32_t leader = first_lane(group_of(warp, op->slot[2], lane));
    write_lane(warp, op->slot[0], lane, leader);
    write_lane(warp, op->slot[1], lane, leader == lane);
  }
  return run_next(op, warp);
}

// The last operand is the mask of members. Returns the sources of the usual instruction: the value, then that mask.
std::vector<Value> sync_members(Decoder& d, ptx::Type type) {
  // Before Volta there was no mask, and the lanes at hand took part.
  const bool has_mask = d.accept("sync");
  const Value value = d.in(1, type),
              members = has_mask ? d.in(d.operand_count() - 1, ptx::b32) : d.kernel.constant(Width::narrow, 0);
  emit_warp_sync(d, members, value);
  return {value, has_mask ? members : d.kernel.constant(Width::narrow, all_lanes)};
}

void decode_shfl(Decoder& d) {
  const uint16_t mode = d.expect_one({"up", "down", "bfly", "idx"});
  const ptx::Type type = d.type();
  d.require(type.bits == 32 && d.operand_count() >= 4);
  const std::vector<Value> given = sync_members(d, type);
  const Value value = given[0], source = d.kernel.new_value(Width::narrow);
  const std::vector<Value> bounds{d.in(2, type), d.in(3, type)}, results = d.out_pair(0, type);
  // An instruction of its own, since it is mostly the same in every block.
  d.kernel.add({.form = {Opcode::shfl_source},
                .run = handlers_of<find_shuffle_sources>,
                .results = {source, results[1]},
                .sources = bounds,
                .mode = mode});
  d.observe(observe_shuffle, {given[1], source});
  d.emit({.form = {Opcode::shfl}, .run = run_shuffle, .results = {results[0]}, .sources = {value, source}});
}

void decode_vote(Decoder& d) {
  const uint16_t mode = d.expect_one({"all", "any", "uni", "ballot"});
  const ptx::Type type = d.type();
  d.require(type == (static_cast<VoteMode>(mode) == VoteMode::ballot ? ptx::b32 : ptx::pred), "its type");
  const std::vector<Value> sources = sync_members(d, ptx::pred);
  d.emit({.run = run_vote, .results = {d.out(0, type)}, .sources = sources, .mode = mode});
}

void decode_match(Decoder& d) {
  const uint16_t mode = d.expect_one({"any", "all"});
  const ptx::Type type = d.type();
  const Handlers run = by_width(d, type, []<class T>(T) { return handlers_of<find_matches<T>>; });
  const std::vector<Value> sources = sync_members(d, type);
  d.emit({.run = run, .results = d.out_pair(0, ptx::b32), .sources = sources, .mode = mode});
}

void decode_redux(Decoder& d) {
  uint16_t mode = d.expect_one({"add", "min", "max", "and", "or", "xor"});
  const ptx::Type type = d.type();
  const bool is_extreme = ReduxMode{mode} == ReduxMode::min || ReduxMode{mode} == ReduxMode::max;
  d.require(type.bits == 32 && (!type.is_float() || (type == ptx::f32 && is_extreme)), "its type");
  if (type.is_float()) mode |= (d.accept("abs") ? xors_signs : 0) | (d.accept("NaN") ? propagates_nan : 0);
  const std::vector<Value> sources = sync_members(d, type);
  const Handler run = type.is_float()    ? run_redux<uint32_t, reduce_floats, true>
                      : type.is_signed() ? run_redux<int32_t>
                                         : run_redux<uint32_t>;
  d.emit({.run = run, .results = {d.out(0, type)}, .sources = sources, .mode = mode});
}

void decode_activemask(Decoder& d) {
  d.expect_one({"b32"});
  d.emit({.run = run_activemask, .results = {d.out(0, ptx::b32)}});
}

void decode_elect(Decoder& d) {
  const Value members = sync_members(d, ptx::b32)[1];
  d.emit({.run = run_elect, .results = d.out_pair(0, ptx::b32), .sources = {members}});
}

}  // namespace

void decode_collective(Decoder& d) {
  switch (d.form.opcode) {
    case Opcode::shfl: return decode_shfl(d);
    case Opcode::vote: return decode_vote(d);
    case Opcode::match: return decode_match(d);
    case Opcode::redux: return decode_redux(d);
    case Opcode::elect: return decode_elect(d);
    case Opcode::activemask: return decode_activemask(d);
    default: throw Unsupported{};
  }
}

const Op* run_shuffle(const Op* op, Warp& warp) {
  PerLane<uint32_t> values = contributions<uint32_t>(warp, op->slot[1]);
  // The manual leaves the value from an absent lane undefined, but NVIDIA's reduction sample needs it to be zero.
  for (const uint32_t lane : Lanes(~(warp.active | warp.partners))) values[lane] = 0;
  for (const uint32_t lane : Lanes(warp.active)) {
    write_lane(warp, op->slot[0], lane, values[read_lane<uint32_t>(warp, op->slot[2], lane)]);
  }
  return run_next(op, warp);
}

}  // namespace wg::sim
