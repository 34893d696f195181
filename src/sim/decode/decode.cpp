#include "sim/decode/compile.h"
#include "sim/decode/decoder.h"
#include "sim/decode/site_traits.h"
#include "sim/decode/source_lines.h"
#include "sim/ops/control.h"
#include "sim/ops/families.h"
#include "sim/ops/lanewise.h"
#include "sim/timing/machine_code.h"

namespace wg::sim {
namespace {

void place_variables(ir::Function& kernel, FunctionScope& scope, const ptx::Function& function, Routine& routine) {
  Layout frame = frame_layout(), parameters = parameter_layout();
  for (ptx::Variable variable : scope.body.variables) {
    const size_t index = scope.offsets.size();
    if (scope.is_kernel && index < scope.parameter_count) {
      scope.offsets.push_back(parameters.place(variable));
      continue;
    }
    const bool in_frame = variable.space == ptx::Space::local || variable.space == ptx::Space::param;
    variable.alignment = std::max<uint32_t>(variable.alignment, sizeof(uint32_t));  // Calls copy whole words.
    scope.offsets.push_back(in_frame ? frame.place(variable) : 0);
    if (variable.space == ptx::Space::local) kernel.program.resources.local_bytes_per_thread += variable.size;
    if (index >= scope.parameter_count) continue;
    auto& spans = index < function.results.size() ? routine.results : routine.parameters;
    spans.push_back({scope.offsets.back(), static_cast<uint32_t>(variable.size)});
  }
  scope.kernel_parameter_bytes = parameters.size();
  routine.frame_bytes = frame.aligned_size(frame_alignment);
}

FunctionScope open_scope(ir::Function& kernel, uint32_t routine, const ptx::Body& body) {
  const auto [function, unit] = kernel.image.functions()[kernel.program.routines[routine].function];
  FunctionScope scope{body, unit, function->is_kernel,
                      static_cast<uint32_t>(function->results.size() + function->parameters.size())};
  place_variables(kernel, scope, *function, kernel.program.routines[routine]);
  ir::RoutineInfo& calls = kernel.routines[routine];
  for (Value* value : {&calls.frame, &calls.call_site}) {
    *value = scope.is_kernel ? kernel.constant(Width::narrow, 0) : kernel.new_value(Width::narrow);
    kernel.values[*value].set_by_calls = !scope.is_kernel;
  }
  scope.frame = calls.frame;
  const bool allocates = std::ranges::any_of(
      body.instructions, [](const ptx::Instruction& instruction) { return instruction.form.opcode == Opcode::alloca; });
  scope.top = allocates ? kernel.new_value(Width::narrow) : scope.frame;
  scope.carry = kernel.new_value(Width::predicate);
  for (const ptx::Type type : body.registers) {
    scope.registers.push_back(kernel.new_value(width_of(type)));
    if (type.bits == 128) kernel.new_value(Width::wide);
  }
  scope.mentions.resize(body.registers.size());
  for (const ptx::Instruction& instruction : body.instructions) {
    for (const ptx::Operand& operand : instruction.operands)
      for_each_register(operand, [&](uint32_t index) { ++scope.mentions[index]; });
  }
  return scope;
}

// By opcode.
constexpr void (*family_decoders[])(Decoder&) = {
    decode_internal,
#define WG_OPCODE(opcode, name, family, ...) decode_##family,
#include "ptx/opcodes-inl.h"
#undef WG_OPCODE
};

void decode_unguarded(Decoder decoder) {
  const ptx::OpcodeInfo& info = decoder.form.info();
  decoder.cost() = {.pipe = info.pipe, .latency = info.latency};
  try {
    family_decoders[static_cast<size_t>(decoder.form.opcode)](decoder);
    decoder.require_no_modifiers();
  } catch (const Unsupported& refusal) {
    std::string message = format("the simulator cannot execute {}", decoder.instruction.spelling());
    if (!refusal.reason.empty()) message += ", because of " + refusal.reason;
    decoder.kernel.end_segment({.run = run_unsupported, .immediate = as_immediate(decoder.kernel.keep(message))});
  }
}

// A guard is a branch around its instruction, so handlers need not know of guards.
void decode_instruction(ir::Function& kernel, const FunctionScope& scope, const ptx::BasicBlock& block,
                        const ptx::Instruction& instruction) {
  const uint32_t first_segment = kernel.open_segment();
  std::optional<Label> skip;
  const bool negated = instruction.guard && instruction.guard->negated;
  if (instruction.guard && instruction.form.opcode != Opcode::bra) {
    const Label enter = kernel.new_label();
    skip = kernel.new_label();
    kernel.end_segment(branch_on(*instruction.guard, scope, enter, *skip));
    kernel.bind(enter);
    kernel.open_segment();
  }
  decode_unguarded({kernel, scope, block, instruction});

  SitePlan& plan = kernel.program.sites.back();
  // An instruction that waits for lanes counts once they have arrived; the segments after a brx are only its table.
  plan.enabled_by =
      instruction.form.opcode == Opcode::brx ? first_segment + skip.has_value() : kernel.segments.size() - 1;
  plan.issued_by = skip ? first_segment : plan.enabled_by;
  ++kernel.segments[plan.enabled_by].ptx_instructions;
  if (!skip) return;
  if (kernel.is_open() && plan.enabled_by == first_segment + 1) {
    turn_into_guard(kernel.segments[first_segment].code.back(), Opcode::guard, negated);
    kernel.end_segment(end_of_guard());
  }
  kernel.bind(*skip);
}

}  // namespace

void decode_internal(Decoder& /*d*/) { throw Unsupported{}; }

void decode_routine(ir::Function& kernel, uint32_t routine, const ptx::Body& body) {
  kernel.current_routine = routine;
  FunctionScope scope = open_scope(kernel, routine, body);
  const std::string_view name = kernel.image.functions()[kernel.program.routines[routine].function].definition->name;
  const std::vector<SourceLine> lines = credited_lines(kernel.image, scope.unit, body);
  const std::vector<ptx::BasicBlock> blocks = ptx::order_blocks(body);
  for (size_t i = 0; i < blocks.size(); ++i) scope.labels.push_back(kernel.new_label());

  const size_t first_site = kernel.program.sites.size();
  kernel.bind(kernel.routines[routine].entry);
  const size_t first_segment = kernel.segments.size();
  if (scope.top != scope.frame) kernel.add(copy_instruction(scope.top, scope.frame, Width::narrow));
  for (size_t i = 0; i < blocks.size(); ++i) {
    const ptx::BasicBlock& block = blocks[i];
    kernel.bind(scope.labels[i]);
    for (uint32_t index = block.begin; index < block.end; ++index) {
      const ptx::Instruction& instruction = body.instructions[index];
      const SourceLine line = instruction.location ? lines[*instruction.location] : SourceLine{};
      kernel.program.sites.push_back(
          {{name, index, instruction.text(), line.file, line.line, instruction.form, line.calls}});
      decode_instruction(kernel, scope, block, instruction);
    }
    const bool has_branched = block.begin < block.end && body.instructions[block.end - 1].form.opcode == Opcode::bra;
    if (block.next && !has_branched) {
      kernel.jump(scope.labels[*block.next]);
    } else if (block.begin == block.end) {
      kernel.end_segment(return_from(kernel, scope));
    }
  }
  merge_shared_accesses(kernel, std::span(kernel.segments).subspan(first_segment));
  const std::span sites = std::span(kernel.program.sites).subspan(first_site);
  estimate_machine_code(kernel, body, blocks, std::span(kernel.segments).subspan(first_segment), sites);
  if (!kernel.is_observed) return;
  const std::vector<SiteTraits> traits = find_site_traits(body);
  for (SitePlan& plan : sites) plan.site.traits = traits[plan.site.index];
}

}  // namespace wg::sim
