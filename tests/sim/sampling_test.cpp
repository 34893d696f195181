// What a budget of instructions makes of a grid that it does not cover.
#include "sim/checked_rig.h"

namespace wg::sim {
namespace {

// The instructions that are estimated over those that run. `passes` sets %r1 from the block's number in %r0.
double share_estimated(const std::string& passes) {
  const auto instructions = [&](std::optional<uint64_t> budget) {
    CheckedRig rig(
        "mov.u32 %r0, %ctaid.x;" + passes + "again: sub.s32 %r1, %r1, 1; setp.gt.s32 %p0, %r1, 0; @%p0 bra again;",
        CheckLevel::off);
    rig.config.grid = {6400, 1, 1};
    rig.config.block = {32, 1, 1};
    rig.config.resident_blocks = 128;
    rig.config.instruction_budget = budget;
    EXPECT_EQ(rig.run_once().blocks_finished < 640, budget.has_value());
    return static_cast<double>(rig.count(Counter::warp_instructions));
  };
  return instructions(50'000) / instructions(std::nullopt);
}

TEST(Sampling, BlocksThatAreAlikeAreScaledExactly) { EXPECT_EQ(share_estimated("mov.u32 %r1, 100;"), 1); }

TEST(Sampling, AWaveDoesNotStandForAGridThatDiffersFromIt) {
  EXPECT_NEAR(share_estimated("setp.lt.u32 %p0, %r0, 3500; selp.u32 %r1, 100, 0, %p0;"), 1, 0.1);
  EXPECT_NEAR(share_estimated("sub.s32 %r1, %r0, 3200; abs.s32 %r1, %r1; shr.u32 %r1, %r1, 4; add.u32 %r1, %r1, 100;"),
              1, 0.1);
}

TEST(Sampling, BlocksThatVaryByChanceAreLeftToTheLargerSample) {
  EXPECT_NEAR(share_estimated("mul.lo.u32 %r1, %r0, 2654435761; shr.u32 %r1, %r1, 24;"), 1, 0.04);
}

}  // namespace
}  // namespace wg::sim
