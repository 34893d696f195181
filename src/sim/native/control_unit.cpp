#include "sim/native/control_unit.h"

namespace wg::sim::native {
namespace {

// Each function follows the handler of its opcode. Out-of-line code keeps a copy of it.
class ControlUnit {
 public:
  ControlUnit(Assembler& assembler, Flow& flow, std::span<const Op> ops, Point point,
              const std::function<bool(uint32_t)>& has_whole)
      : x_(assembler),
        flow_(flow),
        warp_(assembler.example),
        op_(ops[point.op]),
        point_(point),
        last_op_(ops.size() - 1),
        has_whole_(has_whole),
        unusual_(flow.label({Version::handler, point.op})) {
    if (!is_whole()) x_.mov(active_, x_.active());
  }

  void jump(int32_t distance) const {
    check_jump(distance);
    count_lanes();
    go(distance);
  }

  void branch() const {
    find_chosen(0);
    // The usual way out is the one that needs no jump, unless the other repeats a loop.
    const bool leaps_if_taken = op_.next == 1 || op_.taken <= 0;
    const int32_t leap = leaps_if_taken ? op_.taken : op_.next, step = leaps_if_taken ? op_.next : op_.taken;
    const bool is_first_taken = leap <= 0 ? leaps_if_taken : !leaps_if_taken;
    const int32_t first = leap <= 0 ? leap : step, second = leap <= 0 ? step : leap;
    compare_chosen(is_first_taken);
    x_.jne(flow_.out_of_line([*this, is_first_taken, second] {
      compare_chosen(!is_first_taken);
      x_.jne(unusual_);
      jump(second);
    }));
    jump(first);
  }

  void guard(Opcode opcode) const {
    find_chosen(op_.immediate);
    compare_chosen(false);
    x_.je(opcode == Opcode::barrier_if ? unusual_ : flow_.out_of_line([*this] { jump(op_.next); }));
    count_lanes();
    is_whole() ? x_.mov(word(warp_.outside_guard), all_lanes) : x_.mov(word(warp_.outside_guard), active_);
    const auto narrow = [*this, opcode] {
      if (opcode != Opcode::guard) {
        compare_chosen(true);
        x_.setne(x_.r8b);
        x_.movzx(x_.r8d, x_.r8b);
        x_.add(sum(offsetof(SegmentSums, divergences)), x_.r8);
      }
      x_.mov(x_.active(), chosen_);
      flow_.continue_at({Version::masked, point_.op + 1});
    };
    if (!is_whole()) return narrow();
    compare_chosen(true);
    x_.jne(flow_.out_of_line(narrow));
    go(1);
  }

  void end_of_guard() const {
    check_jump(op_.next);
    count_lanes();
    if (!is_whole()) {
      x_.mov(active_, word(warp_.outside_guard));
      x_.mov(x_.active(), active_);
    }
    go(op_.next);
  }

  void warp_sync() const {
    if (!is_whole()) {
      x_.cmp(active_, word(warp_.alive));
      x_.jne(unusual_);
    }
    count_lanes();
    x_.mov(word(warp_.partners), 0);
    go(op_.next);
  }

 private:
  bool is_whole() const { return point_.version == Version::whole; }
  Xbyak::Address word(const uint32_t& field) const { return x_.dword[x_.in_warp(&field)]; }
  Xbyak::Address sum(size_t field) const { return x_.qword[x_.result + op_.counter * sizeof(SegmentSums) + field]; }

  void find_chosen(Mask flipped) const {
    x_.mov(chosen_, x_.dword[x_.registers + op_.slot[0]]);
    if (flipped != 0) x_.not_(chosen_);
    if (!is_whole()) x_.and_(chosen_, active_);
  }

  // With all active lanes, or with none.
  void compare_chosen(bool with_all) const {
    if (!with_all) return x_.test(chosen_, chosen_);
    is_whole() ? x_.cmp(chosen_, all_lanes) : x_.cmp(chosen_, active_);
  }

  void go(int32_t distance) const {
    // An Op that is never reached may lead past the last.
    const uint32_t target = std::min<uint32_t>(point_.op + distance, last_op_);
    if (!is_whole() && has_whole_(target)) {
      x_.cmp(active_, all_lanes);
      x_.je(flow_.label({Version::whole, target}));
    }
    flow_.continue_at({point_.version, target});
  }

  // Warp::jump.
  void check_jump(int32_t distance) const {
    const Warp::JumpState& state = warp_.jump_state();
    if (!is_whole()) {
      x_.mov(x_.result, reinterpret_cast<uint64_t>(&op_ + distance));
      x_.cmp(x_.result, x_.ptr[x_.in_warp(&state.rejoin)]);
      x_.jae(unusual_);
    }
    if (distance > 0) return;
    x_.cmp(x_.qword[x_.in_warp(&state.poll_hash)], 0);
    x_.jne(unusual_);
    x_.cmp(x_.dword[x_.in_warp(&state.loop_budget)], 1);
    x_.jle(unusual_);
    if (op_.mode != 0) {
      x_.mov(x_.r8d, x_.dword[x_.in_warp(&state.loop_budget)]);
      x_.dec(x_.r8d);
      x_.test(x_.r8d, op_.mode - 1);
      x_.jz(unusual_);
    }
    x_.dec(x_.dword[x_.in_warp(&state.loop_budget)]);
  }

  // Counters::on_segment. It leaves `result` pointing at the segments' sums.
  void count_lanes() const {
    x_.mov(x_.result, x_.ptr[x_.in_warp(&warp_.counters.segments())]);
    x_.inc(sum(offsetof(SegmentSums, executions)));
    if (is_whole()) return;
    x_.mov(x_.r8d, active_);
    x_.not_(x_.r8d);
    x_.popcnt(x_.r8d, x_.r8d);
    x_.add(sum(offsetof(SegmentSums, idle_lanes)), x_.r8);
  }

  Assembler& x_;
  Flow& flow_;
  const Warp& warp_;
  const Op& op_;
  const Point point_;
  const uint32_t last_op_;
  const std::function<bool(uint32_t)>& has_whole_;
  const Xbyak::Label& unusual_;
  const Xbyak::Reg32 active_ = x_.ecx;
  const Xbyak::Reg32 chosen_ = x_.r9d;
};

}  // namespace

void emit_control_unit(Assembler& assembler, Flow& flow, std::span<const Op> ops, Point point, Opcode opcode,
                       const std::function<bool(uint32_t)>& has_whole) {
  const ControlUnit unit(assembler, flow, ops, point, has_whole);
  switch (opcode) {
    case Opcode::jump: return unit.jump(ops[point.op].next);
    case Opcode::branch: return unit.branch();
    case Opcode::end_guard: return unit.end_of_guard();
    case Opcode::warp_sync: return unit.warp_sync();
    default: return unit.guard(opcode);
  }
}

}  // namespace wg::sim::native
