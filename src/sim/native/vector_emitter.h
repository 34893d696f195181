// The machine code of one chunk of a VectorCode. When its registers run out, the value that is needed last gives up its
// own.
#pragma once

#include "sim/native/vector_code.h"

namespace wg::sim::native {

inline constexpr uint32_t vector_registers = 16;

class VectorCode::Emitter {
 public:
  Emitter(VectorCode& code, uint32_t chunk, uint32_t first_register, uint32_t registers);

  void emit(NodeId id);
  // Before the leaf's memory changes.
  void detach(NodeId leaf);

 private:
  struct State {
    uint32_t reads_left = 0;
    uint32_t cell = 0;  // Not 0 if it has been spilled.
    std::optional<uint8_t> held_in;
    bool is_in_leaf = false;
  };

  void interrupt(const std::function<void()>& emit_other_code);
  const Location& location_of(NodeId id) const { return code_.locations_[code_.nodes_[id].location]; }
  bool can_stay_in_memory(NodeId id) const;
  void finish_read(NodeId id);
  void hold(NodeId id, uint32_t index);
  Xbyak::Ymm to_register(NodeId id);
  uint32_t free_register();
  void evict(uint32_t index);
  Xbyak::Address address_of(NodeId id);
  Xbyak::Address address_of(const Location& location);

  VectorCode& code_;
  Assembler& x_;
  const uint32_t chunk_;
  const uint32_t usable_;  // This and the next two are sets of registers.
  uint32_t vacant_ = usable_;
  uint32_t pinned_ = 0;  // Those of the instruction at hand.
  std::vector<State> states_;
  std::array<NodeId, vector_registers> holders_{};
};

}  // namespace wg::sim::native
