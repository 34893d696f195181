// Watches a block run on its handlers, and makes a Recording of it.
#pragma once

#include "sim/unrolled/register_states.h"

namespace wg::sim::unrolled {

class Recorder {
 public:
  enum class State : uint8_t { recording, complete, unsuitable_block, unsuitable_kernel };

  // The block has been started.
  explicit Recorder(const Block& block);

  // Each Op is told before it runs. One that places a group is told afterwards instead.
  void note(const ir::Instruction& instruction, const Op& op, const Warp& warp);
  static bool places_group(const ir::Instruction& instruction);

  State state() const { return state_; }
  // Before the worker runs another block.
  Recording finish();

 private:
  void note_control(const ir::Instruction& instruction, const Op& op, const Warp& warp);
  void note_arithmetic(const ir::Instruction& instruction, const Warp& warp, Step::Need need);
  void note_group(const ir::Instruction& instruction, const Op& op, const Warp& warp);
  std::optional<Slope> slope_of_result(const ir::Instruction& instruction, const Warp& warp);
  std::optional<Slope> slope_of_addresses(const ir::Instruction& instruction, const Warp& warp);
  void add_to_stream(KnownGroup& known, const std::byte* lowest, const TrackedRange& range, const Slope& slope);
  Step& add_step(const ir::Instruction& instruction, const Warp& warp, Step::Need need,
                 std::optional<Slope> slope = std::nullopt);

  const Block& block_;
  const JitInput& input_;
  Recording recording_;
  RegisterStates registers_{input_, recording_};
  // What the members of each group are to use, by the kernel's Value. No other warp runs between a group and those.
  std::map<Value, Value> placements_;
  uint64_t threads_left_;
  uint64_t lines_ = 0;  // About as many as the streams will list.
  State state_ = State::recording;
};

}  // namespace wg::sim::unrolled
