#include "sim/native/translate.h"

#include <algorithm>

#include "sim/native/arithmetic_unit.h"
#include "sim/native/control_unit.h"

namespace wg::sim::native {
namespace {

// Far more than any Op takes. Pages that are not written cost nothing.
constexpr size_t most_code_per_op = 4096, most_constants_per_op = 256;
// Jumps reach 2 GiB.
constexpr size_t most_ops = 1 << 18;

std::vector<uint32_t> find_last_reads(const JitInput& jit_input) {
  std::vector<uint32_t> last_reads(jit_input.values.size());
  for (uint32_t index = 0; index < jit_input.code.size(); ++index) {
    for (const Value value : jit_input.code[index].sources) last_reads[value] = index;
  }
  return last_reads;
}

class Translator {
 public:
  Translator(const Program& program, std::span<const Handler> handlers, const CodePlan& plan, Assembler& assembler)
      : context_{program, plan, find_last_reads(*program.jit_input)},
        input_(*program.jit_input),
        x_(assembler),
        flow_(assembler, program.ops, handlers) {}

  std::vector<Handler> run() {
    for (const Version version : {Version::whole, Version::masked}) {
      for (uint32_t segment = 0; segment < context_.plan.segments.size(); ++segment) {
        const auto [whole, masked] = context_.plan.segments[segment];
        if (!(version == Version::whole ? whole : masked)) continue;
        for (uint32_t op = input_.segment_starts[segment]; op < input_.segment_starts[segment + 1];)
          op = emit_at({version, op});
      }
    }
    return flow_.finish();
  }

 private:
  // Gives the next Op to look at.
  uint32_t emit_at(Point point) {
    const Form& form = input_.code[point.op].form;
    if (form.info().flow == ptx::Flow::branch) {
      flow_.begin_unit(point);
      emit_control_unit(x_, flow_, context_.program.ops, point, form.opcode, has_whole_);
      return point.op + 1;
    }
    ArithmeticUnit arithmetic(context_, x_, point);
    if (arithmetic.end() == point.op && form.opcode != Opcode::place_fixed) {
      flow_.leave_for_handler(point.op);
      return point.op + 1;
    }
    flow_.begin_unit(point);
    const Xbyak::Label& unusual = flow_.label({Version::handler, point.op});
    form.opcode == Opcode::place_fixed ? emit_fixed_group(point, unusual) : arithmetic.emit(unusual);
    const uint32_t end = std::max(arithmetic.end(), point.op + 1);
    flow_.continue_at({point.version, end});
    return end;
  }

  // As place_fixed_group does.
  void emit_fixed_group(Point point, const Xbyak::Label& unusual) {
    const Op& op = context_.program.ops[point.op];
    const auto field = [this, &op](size_t offset) { return x_.registers + op.slot[0] + offset; };
    const auto sum = [this, &op](size_t offset) {
      return x_.qword[x_.result + op.counter * sizeof(AccessSums) + offset];
    };
    const bool is_whole = point.version == Version::whole;
    x_.mov(x_.ecx, x_.dword[field(offsetof(Placement, lanes))]);
    is_whole ? x_.inc(x_.ecx) : x_.andn(x_.eax, x_.ecx, x_.active());
    x_.jnz(unusual);
    x_.mov(x_.result, x_.ptr[x_.in_warp(&x_.example.counters.accesses())]);
    const auto back = std::make_shared<Xbyak::Label>();
    x_.cmp(x_.byte[field(offsetof(Placement, further_wavefronts))], 0);
    x_.jne(flow_.out_of_line([=, this, &unusual] {
      if (!is_whole) {
        x_.cmp(x_.ecx, x_.active());
        x_.jne(unusual);
      }
      x_.movzx(x_.ecx, x_.byte[field(offsetof(Placement, further_wavefronts))]);
      x_.add(sum(offsetof(AccessSums, further_wavefronts)), x_.rcx);
      x_.movzx(x_.ecx, x_.byte[field(offsetof(Placement, conflicts))]);
      x_.add(sum(offsetof(AccessSums, conflicts)), x_.rcx);
      x_.jmp(*back);
    }));
    x_.L(*back);
    x_.inc(sum(offsetof(AccessSums, shared_requests)));
  }

  const UnitContext context_;
  const JitInput& input_;
  Assembler& x_;
  Flow flow_;
  const std::function<bool(uint32_t)> has_whole_ = [this](uint32_t op) {
    const auto after = std::ranges::upper_bound(input_.segment_starts, op);
    return context_.plan.segments[after - input_.segment_starts.begin() - 1].whole;
  };
};

}  // namespace

std::optional<Translation> translate(const Program& program, std::span<const Handler> handlers, const CodePlan& plan,
                                     const Warp& example) try {
  size_t ops = 16;  // A few Ops may need many constants.
  const std::vector<uint32_t>& starts = program.jit_input->segment_starts;
  for (size_t segment = 0; segment < plan.segments.size(); ++segment)
    ops +=
        size_t{starts[segment + 1] - starts[segment]} * (plan.segments[segment].whole + plan.segments[segment].masked);
  if (ops > most_ops) return std::nullopt;

  const size_t constant_bytes = ops * most_constants_per_op, code_bytes = ops * most_code_per_op;
  auto pages = std::make_unique<platform::Pages>(constant_bytes + code_bytes, platform::Pages::Use::sparse);
  Assembler assembler(*pages, constant_bytes, code_bytes, example);
  std::vector<Handler> runs = Translator(program, handlers, plan, assembler).run();
  if (!pages->turn_into_code()) return std::nullopt;
  return Translation{std::move(pages), std::move(runs)};
} catch (const std::exception&) {
  // There was no room, and the handlers need no more than they have.
  return std::nullopt;
}

}  // namespace wg::sim::native
