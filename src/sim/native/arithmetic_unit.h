// A run of arithmetic, with the loads and stores whose lanes lie in a regular way. It is done for eight lanes at a
// time, so that only what outlives the run goes to the warp's registers.
#pragma once

#include "sim/native/flow.h"
#include "sim/native/lowering.h"
#include "sim/native/translate.h"

namespace wg::sim::native {

struct UnitContext {
  const Program& program;
  const CodePlan& plan;
  std::vector<uint32_t> last_reads;  // The last Op to read each Value.
};

class ArithmeticUnit {
 public:
  // Takes as many Ops from the first on as it can, perhaps none.
  ArithmeticUnit(const UnitContext& context, Assembler& assembler, Point first);

  uint32_t end() const { return end_; }

  // The code falls through at its end.
  void emit(const Xbyak::Label& unusual);

 private:
  bool try_take(uint32_t index);
  bool try_take_move(const ir::Instruction& access, LaneLayout layout);

  void lower(uint32_t index);
  std::vector<Chunk*> read_sources(const ir::Instruction& instruction, size_t count);
  Chunk& read(Value value);
  Location location_of(Value value, uint32_t half) const;
  Chunk row_of(Value value);
  void write(Value value);
  bool keeps_inactive(Value value) const;
  NodeId active_lanes();

  void emit_predicates();

  const UnitContext& context_;
  const JitInput& input_;
  Assembler& x_;
  const Point first_;
  uint32_t end_;

  std::map<Slot, LaneLayout> layouts_;  // That it takes each of its groups to have.
  uint32_t turns_ = 0;
  bool has_store_ = false;
  std::map<Value, uint32_t> last_writes_;

  Builder builder_;
  std::map<Value, Chunk> chunks_;
  std::map<Slot, Chunk> rows_;
  std::optional<NodeId> active_;
  std::vector<Value> predicates_;  // In the order of their signs.
};

}  // namespace wg::sim::native
