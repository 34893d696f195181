#include "capture/sim/libraries/launch.h"

#include "base/format.h"
#include "sim/timing/time_model.h"

namespace wg::capture::libraries {
namespace {

double distinct_elements(const Matrix& matrix) {
  const auto along = [](int64_t count, bool moves) { return moves ? static_cast<double>(count) : 1; };
  return along(matrix.rows, matrix.row_step != 0) * along(matrix.columns, matrix.column_step != 0) *
         along(matrix.batches, matrix.batch_step != 0 || matrix.is_pointer_array);
}

double tensor_rate_for(const gpu::Gpu& gpu, Pipe pipe) {
  switch (pipe) {
    case Pipe::tensor_fp16: return gpu::tensor_fma(gpu, gpu::TensorType::f16_f32);
    case Pipe::tensor_bf16: return gpu::tensor_fma(gpu, gpu::TensorType::bf16);
    case Pipe::tensor_tf32: return gpu::tensor_fma(gpu, gpu::TensorType::tf32);
    case Pipe::tensor_fp64: return gpu::tensor_fma(gpu, gpu::TensorType::f64);
    case Pipe::tensor_int8: return gpu::tensor_fma(gpu, gpu::TensorType::s8);
    default: return 0;
  }
}

void add_arithmetic(sim::Workload& work, const gpu::Gpu& gpu, Pipe pipe, double multiply_adds) {
  const double instructions = multiply_adds / gpu::warp_size;
  if (const double rate = tensor_rate_for(gpu, pipe); rate > 0) {
    work.tensor_cycles = work.tensor_busy_cycles = multiply_adds / rate;
  } else if (pipe == Pipe::tensor_fp64 || pipe == Pipe::fp64) {
    work.fp64 = instructions;
  } else if (pipe == Pipe::tensor_fp16) {
    work.fp16 = instructions / 2;
  } else {
    work.fma = instructions / (pipe == Pipe::tensor_int8 ? 4 : 1);
  }
}

// That of a kernel which spreads its work evenly, never waits, and moves each operand through DRAM once.
uint64_t duration_of(const Routine& routine, const gpu::Gpu& gpu) {
  sim::Workload work{.blocks = static_cast<double>(gpu.multiprocessor_count)};
  add_arithmetic(work, gpu, routine.pipe, routine.multiply_adds);
  for (const auto& [name, matrix, is_read, is_written, factor] : routine.arguments) {
    if (matrix.is_empty() || matrix.staging != nullptr) continue;
    work.dram_bytes += distinct_elements(matrix) * size_of(matrix.type) * (is_read && is_written ? 2 : 1);
  }
  return sim::estimate_time(gpu, work).duration_ns;
}

LibraryCommand described(std::string_view name, const Routine& routine) {
  LibraryCommand command{.name = std::string(name),
                         .shape = format("{} {}", static_cast<int>(routine.pipe), routine.options),
                         .operations = routine.multiply_adds};
  std::string values;
  bool is_repeatable = !routine.has_state;
  for (const auto& [label, matrix, is_read, is_written, factor] : routine.arguments) {
    if (matrix.is_empty()) continue;
    command.shape += format("; {} {} {}x{}x{} by {},{},{} {:d}{:d}", label, static_cast<int>(matrix.type), matrix.rows,
                            matrix.columns, matrix.batches, matrix.row_step, matrix.column_step, matrix.batch_step,
                            matrix.is_conjugated, matrix.is_pointer_array);
    command.operations += distinct_elements(matrix);
    if (matrix.staging == nullptr) {
      values += format("@{};", matrix.pointer);
    } else {
      values.append("=").append(reinterpret_cast<const char*>(matrix.staging->data()), matrix.staging->size());
      is_repeatable &= !is_written;
    }
  }
  if (is_repeatable) command.arguments = std::move(values);
  return command;
}

// What a command's two functions share. It outlives the context, as a graph may.
struct PendingCall {
  std::string name;
  Routine routine;
  Session& session;
  sim::DeviceMemory& memory;
  uint32_t device;

  CheckedArguments check() const { return {routine.arguments, name, session, memory, device}; }

  // Another stream may have freed an operand or changed a pointer since the check, so it is made again.
  void run() const try {
    const sim::DeviceMemory::Lease lease(memory);
    routine.compute(check().matrices);
  } catch (const ApiError&) {
    throw std::runtime_error(name + " lost an operand to a race with another stream");
  }
};

}  // namespace

JobRef launch(Call& call, cudaStream_t stream, Routine routine) {
  // An operand that a host scalar makes needless costs no time.
  for (Argument& argument : routine.arguments) {
    const Matrix* factor = argument.factor ? &routine.arguments[*argument.factor].matrix : nullptr;
    if (factor != nullptr && factor->staging != nullptr && factor->is_zero()) argument.matrix = {};
  }
  LibraryCommand command = described(call.name, routine);
  command.duration_ns = duration_of(routine, call.gpu());
  const auto pending = std::make_shared<const PendingCall>(PendingCall{
      command.name, std::move(routine), call.session, call.machine().memory, call.context_of(stream).device.ordinal});
  command.operands = [pending] { return pending->check().operands; };
  command.run = [pending] { pending->run(); };
  return call.enqueue(stream, std::move(command));
}

}  // namespace wg::capture::libraries
