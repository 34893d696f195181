// Native code against the plain handlers, on programs long enough to run out of registers.
#include "base/format.h"
#include "sim/harness.h"
#include "sim/native/lowering.h"
#include "sim/random_values.h"

namespace wg::sim {
namespace {

class RandomProgram {
 public:
  static constexpr uint32_t variables = 12, words_in = 3 * variables, words_out = 4 * variables;

  explicit RandomProgram(uint64_t seed) : random_(seed) {
    for (const auto& [form, lowering] : native::lowerings()) {
      const std::string name = spelling_of(form);
      // Which NaN survives in double precision is the host's choice, and integer instructions would show it.
      if (!name.ends_with(".f64") || name.starts_with("setp")) names_.push_back(name);
    }
    text = format(R"(.reg .pred q<{0}>; .reg .b16 v16_<{0}>; .reg .b32 v32_<{0}>; .reg .b64 v64_<{0}>;
                     mad.wide.u32 %rd0, gid, {1}, in; mad.wide.u32 %rd1, gid, {2}, out; mov.u32 %r9, 0;)",
                  variables, words_in * 8, words_out * 8);
    for (uint32_t i = 0; i < variables; ++i) {
      text +=
          format("ld.b16 v16_{0}, [%rd0+{1}]; ld.b32 v32_{0}, [%rd0+{1}+8]; ld.b64 v64_{0}, [%rd0+{1}+16];", i, i * 24);
      text += format("setp.lt.s32 q{0}, v32_{0}, 0;", i);
    }
    text += "again:";
    for (uint32_t part = 0; part < 4; ++part) {
      text += format("@q{} bra skip{};", random_() % variables, part);
      add_instructions(random_() % 100);
      text += format("skip{}:", part);
      add_instructions(random_() % 20);
    }
    text += "add.u32 %r9, %r9, 1; setp.lt.u32 %p0, %r9, 2; @%p0 bra again;";
    for (uint32_t i = 0; i < variables; ++i) {
      text +=
          format("st.b16 [%rd1+{1}], v16_{0}; st.b32 [%rd1+{1}+8], v32_{0}; st.b64 [%rd1+{1}+16], v64_{0};", i, i * 32);
      text += format("@q{} st.b32 [%rd1+{}], 1;", i, i * 32 + 24);
    }
  }

  std::string text;

 private:
  std::string variable(uint32_t width) {
    return width == 1 ? format("q{}", random_() % variables) : format("v{}_{}", width, random_() % variables);
  }

  void add_instructions(size_t count) {
    std::map<uint32_t, std::vector<std::string>> temporaries;
    for (; count > 0; --count) {
      const std::string& name = names_[random_() % names_.size()];
      const Widths widths = widths_of(name);
      std::string sources;
      for (const uint32_t width : widths.sources) {
        const std::vector<std::string>& made = temporaries[width];
        const uint64_t choice = random_() % 8;
        const bool is_float = name.ends_with(".f32") || name.ends_with(".f64");
        sources += ", ";
        sources += choice == 0 && width >= 32 && !is_float
                       ? format("{:#x}", telling_value(random_, width) << (64 - width) >> (64 - width))
                   : choice < 5 && !made.empty() ? made[random_() % made.size()]
                                                 : variable(width);
      }
      std::string result = variable(widths.result);
      if (random_() % 2 == 0) {
        result = temporaries[widths.result].emplace_back(format("t{}", temporaries_made_++));
        text += format(".reg .{} {};", widths.result == 1 ? "pred" : format("b{}", widths.result), result);
      }
      text += format("{} {}{};\n", name, result, sources);
    }
  }

  std::mt19937_64 random_;
  std::vector<std::string> names_;
  uint32_t temporaries_made_ = 0;
};

TEST(NativeCode, AgreesWithThePlainHandlersOnRandomPrograms) {
  constexpr uint32_t threads = 80, blocks = 2;
  std::mt19937_64 random(4);
  std::vector<uint64_t> inputs;
  for (uint32_t i = 0; i < threads * blocks * RandomProgram::words_in; ++i) {
    inputs.push_back(telling_value(random, i % 3 == 2 ? 64 : 32));
  }
  for (uint64_t seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rig rig(RandomProgram(seed).text);
    rig.set_input(inputs);
    EXPECT_EQ(rig.run(threads, blocks).fault.value_or(Fault{}).message, "");
  }
}

TEST(NativeCode, RoundsDownAsThePlainHandlerDoesInAnExponential) {
  std::mt19937_64 random(6);
  for (const char* constants : {"0f437C0000, 0f4B400001", "0fC37C0000, 0f4B400001", "0f3F800000, 0fC0000000"}) {
    Rig rig(format(R"(mad.wide.u32 %rd0, gid, 4, in; ld.global.f32 %f0, [%rd0]; cvt.sat.f32.f32 %f1, %f0;
                      fma.rm.f32 %f2, %f1, {}; st.global.f32 [mine], %f2;)",
                   constants));
    rig.set_input(tabulate(2048, [&](uint32_t i) {
      return i % 2 == 0 ? telling_value(random, 32) : std::bit_cast<uint32_t>(static_cast<float>(i) / 2016);
    }));
    EXPECT_EQ(rig.run(256, 8).fault.value_or(Fault{}).message, "");
    EXPECT_NE(rig.output(2048)[1], rig.output(2048)[2001]);
  }
}

TEST(NativeCode, KeepsTheOrderOfAWarpsSharedAccesses) {
  // Each lane reads its neighbour's word before any lane has written.
  const std::vector<uint32_t> sums = results_of(R"(
    .shared .align 4 .b8 tile[512]; mad.lo.u32 %r1, tid, 4, tile; st.volatile.shared.u32 [%r1+4], gid;
    ld.volatile.shared.u32 %r2, [%r1]; ld.shared.u32 %r3, [%r1+4]; add.u32 %r2, %r2, %r3; st.shared.u32 [%r1+4], %r2;
    ld.shared.u32 %r2, [%r1]; add.u32 %r2, %r2, gid; st.shared.u32 [%r1+4], %r2; ld.shared.u32 %r0, [%r1+8];)");
  EXPECT_EQ(sums[7], 6 + 7 + 8);
  EXPECT_EQ(sums[15], 14 + 15 + 16);
}

TEST(NativeCode, ServesLaunchesUnlikeTheOneThatItWasMadeFor) {
  Rig rig(R"(
    .shared .align 16 .b8 tile[1024]; mad.lo.u32 %r1, tid, 4, tile; st.shared.u32 [%r1], gid; bar.sync 0;
    div.u32 %r2, 64, %ntid.x; mul.lo.u32 %r2, %r2, tid; mad.lo.u32 %r2, %r2, 4, tile;
    ld.shared.u32 %r3, [%r2]; ld.shared.u32 %r4, [%r2+764]; add.u32 %r0, %r3, %r4; st.global.u32 [mine], %r0;)");
  for (const uint32_t threads : {64, 32, 128, 20, 256, 64}) {
    rig.run(threads, 2);
    EXPECT_EQ(rig.output(2)[1], 64 / threads + (threads == 256 ? 191 : 0)) << threads;
  }
}

}  // namespace
}  // namespace wg::sim
