#include "sim/repeated_launch.h"

#include "sim/harness.h"

namespace wg::sim {
namespace {

std::optional<DecidingInputs> deciding_inputs_of(const std::string& body, const std::string& declarations = {}) {
  const Rig rig(body, declarations);
  return resources_of(*rig.module.find_kernel("kernel")).deciding;
}

TEST(DecidingInputs, AreWhatAddressesAndBranchesComeFrom) {
  const Parameter in{0, 8}, out{8, 8};
  const std::string constant = ".const .u32 limit;";
  EXPECT_THAT(deciding_inputs_of("st.global.u64 [mine], in;")->parameters, testing::ElementsAre(out));
  EXPECT_THAT(deciding_inputs_of("setp.eq.u64 %p0, in, 0; @%p0 st.global.u32 [mine], 1;")->parameters,
              testing::UnorderedElementsAre(in, out));
  EXPECT_THAT(deciding_inputs_of("ld.const.u32 %r0, [limit]; red.global.add.u32 [mine], %r0;", constant)->constants,
              testing::IsEmpty());
}

TEST(DecidingInputs, AreUnknownWhereDataDecides) {
  for (const char* source : {"ld.global.u32 %r0, [in];", "atom.global.add.u32 %r0, [in], 1;", "mov.u32 %r0, %clock;",
                             "ld.global.u32 %r1, [in]; shfl.sync.idx.b32 %r0, %r1, 0, 31, -1;",
                             ".shared .u32 cell; ld.shared.u32 %r0, [cell];"}) {
    for (const char* use : {"setp.eq.u32 %p0, %r0, 0; @%p0 st.global.u32 [mine], 1;",
                            "mad.wide.u32 %rd0, %r0, 4, out; st.global.u32 [%rd0], 1;",
                            "and.b32 %r2, %r0, 1; mad.wide.u32 %rd0, %r2, 4, in; red.global.add.u32 [%rd0], 1;"})
      EXPECT_FALSE(deciding_inputs_of(std::string(source) + use)) << source << use;
  }
}

// `in` is only a value here, and `factor` only multiplies.
class Repeats : public testing::Test {
 protected:
  Repeats() {
    config.grid = {40, 1, 1};
    config.block = {64, 1, 1};
    config.parameters = std::as_bytes(std::span(parameters));
    config.jit = Jit::at_once;
    set("count", 2500);
    repeat = RepeatedLaunch::after(kernel, config, std::make_shared<LaunchResult>(launch(kernel, config)));
  }

  void set(const char* constant, uint32_t value) const {
    std::memcpy(host_pointer(rig.module.find_symbol(constant)->address), &value, sizeof value);
  }

  Rig rig{R"(ld.const.u32 %r1, [count]; setp.ge.u32 %p0, gid, %r1; @%p0 ret; ld.const.u32 %r2, [factor];
             ld.global.u32 %r0, [mine]; cvt.u32.u64 %r3, in; mad.lo.u32 %r0, %r0, %r2, %r3; st.global.u32 [mine], %r0;)",
          ".const .u32 count; .const .u32 factor;"};
  const Kernel& kernel = *rig.module.find_kernel("kernel");
  std::array<uint64_t, 2> parameters{1, rig.out};
  LaunchConfig config;
  std::unique_ptr<RepeatedLaunch> repeat;
};

TEST_F(Repeats, ComputeWithTheirOwnParametersAndConstants) {
  uint32_t expected = 1;
  for (const auto& [addend, factor] : {std::pair(1, 3), {1, 3}, {1, 3}, {7, 3}, {7, 3}, {7, 5}, {7, 5}}) {
    parameters[0] = addend;
    set("factor", factor);
    ASSERT_TRUE(repeat->still_holds());
    EXPECT_EQ(repeat->run(config).get(), &repeat->counted());
    expected = expected * factor + addend;
    EXPECT_EQ(rig.output(2560), tabulate(2560, [&](uint32_t i) { return i < 2500 ? expected : 0; }));
  }
  EXPECT_EQ(launch(kernel, config).totals.values, repeat->counted().totals.values);
}

TEST_F(Repeats, HaveAKeyThatOnlyDecidingInputsChange) {
  const auto key = [&] {
    std::string bytes;
    resources_of(kernel).deciding->append_to(bytes, config.parameters);
    return bytes;
  };
  const std::string first = key();
  parameters[0] = 5;
  set("factor", 5);
  EXPECT_EQ(key(), first);
  set("count", 2000);
  EXPECT_NE(key(), first);
}

TEST_F(Repeats, EndWhenTheirMemoryIsFreed) {
  rig.memory.release(rig.out);
  rig.memory.allocate(Rig::buffer_bytes);
  EXPECT_FALSE(repeat->still_holds());
}

TEST(RepeatedLaunch, IsNotMadeOfALaunchThatWentOutOfBounds) {
  Rig rig("st.global.u32 [mine+-4], 1;");
  const auto result = std::make_shared<LaunchResult>(rig.run_once());
  EXPECT_EQ(RepeatedLaunch::after(*rig.module.find_kernel("kernel"), rig.config, result), nullptr);
}

TEST(UnseenAtomics, GiveWhatContendedOnesDo) {
  // Subnormals show that they are still atomics in global memory.
  Rig rig(R"(mad.wide.u32 %rd0, gid, 4, in; ld.global.u32 %r0, [%rd0]; and.b32 %r1, %r0, 15;
             mad.wide.u32 %rd1, %r1, 4, out; atom.global.add.f32 %f0, [%rd1], %r0; st.global.f32 [mine+256], %f0;
             atom.global.max.u32 %r2, [out+64], %r0; st.global.u32 [mine+4096], %r2;)");
  rig.set_input(tabulate(512, [](uint32_t i) { return i % 3 == 0 ? i : 0x3f80'0000 + i * 7919; }));
  rig.config.grid = {8, 1, 1};
  rig.config.block = {64, 1, 1};
  rig.config.threads = 1;
  rig.run_once();
  const std::vector<uint32_t> contended = rig.output(2048);
  rig.config.is_alone = [] { return true; };
  rig.run_once();
  EXPECT_EQ(rig.output(2048), contended);
}

}  // namespace
}  // namespace wg::sim
