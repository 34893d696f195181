// The IR: a Program under construction, whose registers and jumps have no places yet.
#pragma once

#include <map>
#include <tuple>

#include "ptx/form.h"
#include "sim/decode/layout.h"
#include "sim/exec/program.h"
#include "sim/image.h"

namespace wg::sim {

using ptx::Flag;
using ptx::Form;
using ptx::Opcode;

using Value = uint32_t;
using Label = uint32_t;

enum class Width : uint16_t {
  predicate = 4,
  placement = 64,
  narrow = 128,
  wide = 256
};  // In bytes of a warp's registers.

constexpr Width width_of(ptx::Type type) {
  return type == ptx::pred ? Width::predicate : type.bits <= 32 ? Width::narrow : Width::wide;
}

// Two compilations of one meaning.
struct Handlers {
  constexpr Handlers(Handler for_any_host = nullptr, Handler for_avx2 = nullptr)
      : plain(for_any_host), vectorized(for_avx2) {}

  Handler plain;
  Handler vectorized;
};

namespace ir {

// Becomes one Op. A PTX instruction may take several, or none.
struct Instruction {
  Form form;
  Handlers run;
  std::vector<Value> results;
  std::vector<Value> sources;
  uint64_t immediate = 0;
  uint16_t mode = 0;
  uint32_t counter = 0;
  uint32_t site = 0;
  std::optional<Label> next;  // By default, the following segment.
  std::optional<Label> taken;
  std::vector<Slot>* all_slots = nullptr;  // Where they go if an Op has no room for them.

  bool is(Opcode opcode) const { return form.opcode == opcode; }
  bool is_transfer() const { return is(Opcode::ld) || is(Opcode::st); }
  bool is_removed() const { return run.plain == nullptr; }
  // With the same sources, a thread gets the same results in every block.
  bool is_pure() const { return form.info().purity <= ptx::Purity::per_thread; }
};

struct Segment {
  std::vector<Instruction> code;
  uint32_t ptx_instructions = 0;
};

struct ValueInfo {
  Width width;
  uint32_t routine;
  std::optional<uint64_t> constant;
  bool in_dynamic_shared = false;  // The constant is relative to its start.
  bool set_by_calls = false;
};

struct RoutineInfo {
  Label entry = 0;
  Value frame = 0;
  Value call_site = 0;
  std::vector<uint32_t> callees;
  bool calls_indirectly = false;
};

// A kernel, and after it the device functions that it may call.
class Function {
 public:
  explicit Function(const Image& source) : image(source) {}

  Value new_value(Width width);
  Value constant(Width width, uint64_t bits, bool in_dynamic_shared = false);

  Label new_label();
  void bind(Label label);

  void add(Instruction instruction);
  void end_segment(Instruction instruction);
  void jump(Label target);
  uint32_t open_segment();
  bool is_open() const { return open_; }

  // The function will be decoded after the current one, unless it has been already.
  uint32_t routine_for(uint32_t function);
  uint32_t shared_offset(const ptx::Variable& variable);

  template <class Detail>
  Detail& keep(Detail detail) {
    const auto kept = std::make_shared<Detail>(std::move(detail));
    program.details.push_back(kept);
    return *kept;
  }

  const Image& image;
  Program program;
  std::vector<ValueInfo> values;
  std::vector<Segment> segments;
  std::vector<uint32_t> label_segments;
  std::vector<RoutineInfo> routines;
  uint32_t current_routine = 0;
  Layout shared = shared_layout();
  uint32_t dynamic_shared_alignment = 16;

  bool reads_clock = false;
  bool is_observed = false;

 private:
  bool open_ = false;
  std::map<std::tuple<Width, uint64_t, bool>, Value> constants_;
  std::map<uint32_t, uint32_t> routine_of_function_;
  std::map<const ptx::Variable*, uint32_t> shared_offsets_;
};

}  // namespace ir

template <class Detail>
uint64_t as_immediate(const Detail& detail) {
  return reinterpret_cast<uint64_t>(&detail);
}

}  // namespace wg::sim
