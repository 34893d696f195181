#include "sim/native/translate.h"

#include <utility>

#include "platform/calls.h"
#include "sim/exec/worker.h"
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
  Translator(Program& program, Assembler& assembler)
      : program_(program), ops_(program.ops), x_(assembler), last_reads_(find_last_reads(*program.jit_input)) {}

  // Gives the start of each unit, by its first Op.
  std::map<uint32_t, Handler> run() {
    for (uint32_t index = 0; index < ops_.size();) index = emit_at(index);
    // The ways out, apart from the usual code.
    for (auto& [index, label] : handlers_) {
      x_.L(label);
      x_.leave_for(&ops_[index], ops_[index].run);
    }
    for (auto& [index, label] : entries_) {
      if (units_.contains(index)) continue;
      x_.L(label);
      x_.leave_for(&ops_[index], ops_[index].run);
    }
    return units_;
  }

 private:
  // Gives the next Op to look at.
  uint32_t emit_at(uint32_t index) {
    const Form& form = program_.jit_input->code[index].form;
    const bool branches = form.info().flow == ptx::Flow::branch;
    ArithmeticUnit arithmetic(program_, last_reads_, x_, index);
    const bool is_native = branches || arithmetic.end() > index;
    if (is_open_ && !is_native) x_.leave_for(&ops_[index], ops_[index].run);
    const bool falls_in = std::exchange(is_open_, is_native && !branches);
    if (!is_native) return index + 1;

    // The unit before may fall through, and must not enter again.
    if (falls_in && platform::has_microsoft_calls) x_.jmp(entries_[index]);
    units_[index] = x_.getCurr<Handler>();
    x_.enter();
    x_.L(entries_[index]);
    if (!branches) {
      arithmetic.emit(handlers_[index]);
      return arithmetic.end();
    }
    emit_control_unit(x_, ops_[index], form.opcode, handlers_[index], [&](const Op& next) {
      // An Op that is never reached may lead past the last.
      const size_t target = std::min<size_t>(&next - ops_.data(), ops_.size() - 1);
      x_.jmp(entries_[target]);
    });
    return index + 1;
  }

  Program& program_;
  const std::vector<Op>& ops_;
  Assembler& x_;
  const std::vector<uint32_t> last_reads_;
  std::map<uint32_t, Handler> units_;
  std::map<uint32_t, Xbyak::Label> entries_;   // To an Op's unit, or else its handler.
  std::map<uint32_t, Xbyak::Label> handlers_;  // To the handler that a unit replaces.
  bool is_open_ = false;                       // The last unit falls through.
};

}  // namespace

void translate(Program& program, const LaunchConfig& config, DeviceMemory& memory) try {
  if (program.ops.size() > most_ops) return;
  Grid grid{program, config, memory};
  Worker worker(grid);
  Cluster cluster(worker);
  const Block example(worker, cluster, 0);

  const size_t constant_bytes = program.ops.size() * most_constants_per_op,
               code_bytes = program.ops.size() * most_code_per_op;
  const auto pages = std::make_shared<platform::Pages>(constant_bytes + code_bytes, platform::Pages::Use::sparse);
  Assembler assembler(*pages, constant_bytes, code_bytes, example.first_warp());
  const std::map<uint32_t, Handler> units = Translator(program, assembler).run();
  if (!pages->turn_into_code()) return;
  program.details.push_back(pages);
  for (const auto& [index, unit] : units) program.ops[index].run = unit;
} catch (const std::bad_alloc&) {
  // The handlers need no more memory than they have.
}

}  // namespace wg::sim::native
