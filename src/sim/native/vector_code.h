// Straight-line code for eight lanes, in which each value is set once. Emitting it gives the values their registers.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/native/assembler.h"

namespace wg::sim::native {

using NodeId = uint32_t;

// A part of memory that no other overlaps. A row of the warp's registers has its slot for a number.
using Region = uint32_t;
inline constexpr Region constant_region = UINT32_MAX;

// Where a vector lies, for each chunk of lanes.
struct Location {
  struct Pointer {
    uint32_t offset;
    uint32_t step = 0;
  };

  std::optional<Xbyak::Reg64> base;  // Without one, the offset is the address of a constant.
  int64_t offset = 0;
  uint32_t step = 0;               // From one chunk to the next.
  std::optional<Pointer> pointer;  // If given, this is where the base has the pointer that the offset is from.
  bool may_change = false;         // Other threads may write it, so it must be read only once.
  Region region = constant_region;

  Location operator+(int64_t bytes) const {
    Location further = *this;
    further.offset += bytes;
    return further;
  }
};

// The registers of an instruction. Its last source may be in memory instead.
struct Operands {
  Xbyak::Ymm to;
  Xbyak::Ymm first;
  Xbyak::Ymm second;
  const Xbyak::Operand& last;
  uint32_t immediate;
  uint32_t chunk;
};

using Emit = void (*)(Assembler& assembler, const Operands& operands);

class VectorCode {
 public:
  explicit VectorCode(Assembler& assembler) : assembler_(assembler) {}

  // A vector in memory, or what `load` makes of the memory there. It is read when it is needed, perhaps several times.
  NodeId leaf(const Location& location, Emit load = nullptr);
  // The region's leaves so far that are still needed are read now, since it is about to change.
  void overwrite(Region region);

  // `to` may be the register of the first source, but never that of another. `emit` may use it in between.
  NodeId compute(Emit emit, std::initializer_list<NodeId> sources, uint32_t immediate = 0);
  // The same for an instruction of one source, which must be in a register.
  NodeId compute_from_register(Emit emit, NodeId source, uint32_t immediate = 0);

  // So many bytes, from the one that is so far into the vector. Fewer than 16 must be in its lower half.
  NodeId store(const Location& location, NodeId value, uint32_t bytes = vector_bytes, uint32_t first_byte = 0);
  // As one byte.
  void store_signs(const Location& location, NodeId value);
  void leave_out(NodeId store) { nodes_[store].has_effect = false; }
  void prefetch(const Location& location);

  // Gathers the sign bits of all chunks. After the code, fetch_signs gives a register with those of each call.
  void keep_signs(NodeId value);
  Xbyak::Reg32 fetch_signs(size_t index);

  // For code that may change any register but those of the warp and its rows.
  void interrupt(std::function<void()> emit);

  // Chunks that overlap take turns at each instruction, which hides its latency.
  void emit(uint32_t used_chunks, bool may_overlap);
  size_t scratch_bytes() const { return (signs_.size() * sizeof(Mask) / vector_bytes + cells_ + 1) * vector_bytes; }

 private:
  class Emitter;
  static constexpr uint32_t nowhere = UINT32_MAX;

  struct Node {
    Emit emit = nullptr;
    std::array<NodeId, 3> sources{};
    uint8_t source_count = 0;
    bool needs_registers = false;
    bool has_effect = false;
    uint32_t immediate = 0;
    uint32_t location = nowhere;  // Among `locations_`.
    // Its place among `readers_`, which has those that are needed, in order.
    uint32_t first_reader = 0;
    uint32_t readers = 0;
  };

  // A leaf's memory changes at the node with this id.
  struct Expiry {
    NodeId at;
    NodeId leaf;
  };

  NodeId add(const Node& node);
  uint32_t add(const Location& location);
  void find_readers();
  uint32_t most_live_values() const;
  Xbyak::Reg64 load_pointer(const Xbyak::Reg64& base, uint32_t offset);
  void load_scratch();
  uint32_t new_cell();

  Assembler& assembler_;
  std::vector<Node> nodes_;
  std::vector<Location> locations_;
  std::vector<NodeId> readers_;
  std::unordered_map<Region, std::vector<NodeId>> leaves_;  // Since each was last overwritten.
  std::vector<Expiry> expiries_;
  std::vector<std::function<void()>> interruptions_;
  std::vector<NodeId> signs_;
  uint32_t cells_ = 0;  // In scratch memory, after the signs.
  bool has_scratch_ = false;
  std::vector<uint32_t> spare_cells_;
  std::array<std::optional<std::pair<int, uint32_t>>, 4> pointers_;  // The base and offset that each came from.
  uint32_t pointers_loaded_ = 0;
};

}  // namespace wg::sim::native
