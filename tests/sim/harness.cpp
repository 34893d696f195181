#include "sim/harness.h"

#include "sim/observer.h"

namespace wg::sim {
namespace {

std::string text_of(const std::string& body, const std::string& declarations) {
  return ".version 8.0\n.target sm_90\n.address_size 64\n" + declarations + R"(
.visible .entry kernel(.param .u64 in_parameter, .param .u64 out_parameter) {
  .reg .pred %p<10>; .reg .b16 %h<10>; .reg .b32 %r<50>, tid, gid; .reg .b64 %rd<20>, in, out, mine;
  .reg .f32 %f<20>; .reg .f64 %fd<10>;
  ld.param.u64 in, [in_parameter]; ld.param.u64 out, [out_parameter];
  mov.u32 tid, %tid.x; mad.lo.u32 gid, %ctaid.x, %ntid.x, tid; mad.wide.u32 mine, gid, 4, out;
)" + body +
         "\n}";
}

}  // namespace

std::vector<Level> levels_of_this_machine() {
  if (best_fast_paths() == FastPaths::none) return {{FastPaths::none, Jit::never}};
  // Native code is made as a kernel runs, so only a second launch has it from the start.
  return {{FastPaths::none, Jit::never},
          {FastPaths::avx2, Jit::never},
          {FastPaths::avx2, Jit::at_once},
          {FastPaths::avx2, Jit::at_once}};
}

Rig::Rig(const std::string& body, const std::string& declarations) : module(memory, {text_of(body, declarations)}) {
  config.print = [this](std::string_view text) { printed += text; };
}

const LaunchResult& Rig::run_once() {
  const std::array parameters{in, out};
  config.parameters = std::as_bytes(std::span(parameters));
  std::memset(host_pointer(out), 0, buffer_bytes);
  printed.clear();
  return result = launch(*module.find_kernel("kernel"), config);
}

const LaunchResult& Rig::run(uint32_t threads, uint32_t blocks) {
  config.block = {threads, 1, 1};
  config.grid = {blocks, 1, 1};
  LaunchResult plain;
  std::string plain_output;
  const auto check = [&](const char* how, bool is_plain) {
    SCOPED_TRACE(how);
    run_once();
    const std::string_view bytes(reinterpret_cast<const char*>(host_pointer(out)), buffer_bytes);
    if (is_plain) plain = result, plain_output = bytes;
    EXPECT_EQ(result.fault.value_or(Fault{}).message, plain.fault.value_or(Fault{}).message);
    EXPECT_EQ(result.out_of_bounds.size(), plain.out_of_bounds.size());
    if (result.fault || result.order_dependent) return;
    EXPECT_TRUE(bytes == plain_output) << "the fast paths give another result";
    EXPECT_EQ(result.totals.values, plain.totals.values);
    EXPECT_EQ(result.distinct_bytes_read, plain.distinct_bytes_read);
    EXPECT_EQ(result.distinct_bytes_written, plain.distinct_bytes_written);
  };
  for (const auto [level, jit] : levels_of_this_machine()) {
    config.fast_paths = level;
    config.jit = jit;
    check(jit == Jit::at_once ? "in native code" : "in handlers", level == FastPaths::none);
  }
  if (Observer idle; !memory.observer) {
    memory.observer = &idle;
    check("with an observer", false);
    memory.observer = nullptr;
  }
  return result;
}

std::vector<uint32_t> results_of(const std::string& body, uint32_t threads, const std::string& declarations) {
  Rig rig(body + "\nst.global.u32 [mine], %r0;", declarations);
  EXPECT_EQ(rig.run(threads).fault.value_or(Fault{}).message, "");
  return rig.output(threads);
}

Fault fault_of(const std::string& body, uint32_t threads, const std::string& declarations) {
  Rig rig(body, declarations);
  Fault fault = rig.run(threads).fault.value_or(Fault{.message = "no fault"});
  fault.site = nullptr;
  return fault;
}

}  // namespace wg::sim
