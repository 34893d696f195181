#include <numeric>

#include "base/format.h"
#include "sim/harness.h"

namespace wg::sim {
namespace {

using enum Counter;
using testing::Each;
using testing::HasSubstr;

std::pair<uint64_t, uint64_t> sectors_and_ideal(const std::string& load, uint32_t stride, uint32_t offset,
                                                uint32_t threads = 32) {
  Rig rig(format("mad.wide.u32 %rd0, tid, {}, in; ld.global.{}, [%rd0+{}];", stride, load, offset));
  rig.run(threads);
  return {rig.count(global_load_sectors), rig.count(global_load_ideal_sectors)};
}

TEST(GlobalCounts, SectorsAreTheDistinctChunksThatLanesTouch) {
  using testing::Pair;
  EXPECT_THAT(sectors_and_ideal("u32 %r0", 4, 0), Pair(4, 4));
  EXPECT_THAT(sectors_and_ideal("u32 %r0", 4, 4), Pair(5, 4));
  EXPECT_THAT(sectors_and_ideal("u32 %r0", 0, 0), Pair(1, 1));
  EXPECT_THAT(sectors_and_ideal("u32 %r0", 8, 0), Pair(8, 4));
  EXPECT_THAT(sectors_and_ideal("u32 %r0", 128, 0), Pair(32, 4));
  EXPECT_THAT(sectors_and_ideal("u32 %r0", 4, 0, 9), Pair(2, 2));
  EXPECT_THAT(sectors_and_ideal("u8 %r0", 1, 0), Pair(1, 1));
  EXPECT_THAT(sectors_and_ideal("v4.u32 {%r0, %r1, %r2, %r3}", 16, 0), Pair(16, 16));
}

std::pair<uint64_t, uint64_t> wavefronts_and_conflicts(const std::string& load, uint32_t stride) {
  Rig rig(
      format(".shared .align 16 .b8 tile[8192]; mad.lo.u32 %r9, tid, {}, tile; ld.shared.{}, [%r9];", stride, load));
  rig.run();
  return {rig.count(shared_load_wavefronts), rig.count(shared_load_conflicts)};
}

TEST(SharedCounts, WavefrontsAreTheMostWordsInOneBank) {
  using testing::Pair;
  EXPECT_THAT(wavefronts_and_conflicts("u32 %r0", 4), Pair(1, 0));
  EXPECT_THAT(wavefronts_and_conflicts("u32 %r0", 0), Pair(1, 0));
  EXPECT_THAT(wavefronts_and_conflicts("u8 %r0", 1), Pair(1, 0));
  EXPECT_THAT(wavefronts_and_conflicts("u32 %r0", 8), Pair(2, 1));
  EXPECT_THAT(wavefronts_and_conflicts("u32 %r0", 128), Pair(32, 31));
  EXPECT_THAT(wavefronts_and_conflicts("u32 %r0", 132), Pair(1, 0));
  EXPECT_THAT(wavefronts_and_conflicts("u64 %rd0", 8), Pair(2, 0));
  EXPECT_THAT(wavefronts_and_conflicts("u64 %rd0", 0), Pair(1, 0));
  EXPECT_THAT(wavefronts_and_conflicts("v4.u32 {%r0, %r1, %r2, %r3}", 16), Pair(4, 0));
  EXPECT_THAT(wavefronts_and_conflicts("v4.u32 {%r0, %r1, %r2, %r3}", 32), Pair(8, 4));
}

TEST(LocalMemory, IsEachLanesOwnAndInterleaved) {
  Rig rig(R"(
    .local .align 8 .b8 array[128]; st.local.u32 [array+8], tid; ld.local.u32 %r1, [array+8];
    mad.wide.u32 %rd0, tid, 4, array; st.local.u32 [%rd0], %r1; cvta.local.u64 %rd1, %rd0; ld.u32 %r0, [%rd1];
    st.global.u32 [mine], %r0;)");
  rig.run();
  EXPECT_EQ(rig.output(32), tabulate(32, [](uint32_t i) { return i; }));
  EXPECT_EQ(rig.count(local_load_sectors), 4 + 32);
}

TEST(GenericAddresses, ReachADifferentSpaceInEachLane) {
  Rig rig(R"(
    .shared .u32 cell; st.shared.u32 [cell], 7; cvta.shared.u64 %rd0, cell;
    setp.lt.u32 %p0, tid, 9; selp.b64 %rd1, %rd0, in, %p0; ld.u32 %r0, [%rd1];
    isspacep.shared %p1, %rd1; @%p1 add.u32 %r0, %r0, 10; st.u32 [mine], %r0;)");
  rig.set_input<uint32_t>({3});
  rig.run();
  EXPECT_EQ(rig.output(32), tabulate(32, [](uint32_t i) { return i < 9 ? 17 : 3; }));
  EXPECT_EQ(rig.count(shared_load_requests), 1);
  EXPECT_EQ(rig.count(global_load_requests), 1);
}

TEST(Parameters, CanBeReadThroughAPointer) {
  EXPECT_THAT(results_of(R"(
    mov.b64 %rd0, in_parameter; ld.param.u64 %rd1, [%rd0+8]; cvta.param.u64 %rd0, %rd0; ld.u64 %rd2, [%rd0+8];
    setp.eq.u64 %p0, %rd1, out; set.eq.and.u32.u64 %r0, %rd2, out, %p0;)"),
              Each(UINT32_MAX));
  EXPECT_EQ(fault_of("mov.b64 %rd0, in_parameter; ld.param.u64 %rd1, [%rd0+16];").kind, FaultKind::illegal_address);
}

TEST(Variables, HaveTheirInitialValuesAndAddresses) {
  EXPECT_THAT(results_of("ld.global.u64 %rd0, [pointer]; mad.wide.u32 %rd0, tid, 2, %rd0; ld.s16 %r0, [%rd0];", 3,
                         ".const .align 2 .s16 table[4] = {1, -2, 3}; .global .u64 pointer = generic(table) + 2;"),
              testing::ElementsAre(-2, 3, 0));
}

TEST(Checks, AWildAccessIsAFaultAndTouchesNothing) {
  uint32_t hosts = 5;
  const Fault fault = fault_of(format("st.global.u32 [{}], 9;", reinterpret_cast<uint64_t>(&hosts)));
  EXPECT_EQ(fault.kind, FaultKind::illegal_address);
  EXPECT_THAT(fault.message, HasSubstr("4-byte global write"));
  EXPECT_EQ(hosts, 5);
  EXPECT_EQ(fault_of("ld.global.u32 %r0, [0];").kind, FaultKind::illegal_address);
  EXPECT_EQ(fault_of("ld.shared.u32 %r0, [100000];").kind, FaultKind::illegal_address);
  EXPECT_EQ(fault_of("st.local.u32 [-100000], 1;").kind, FaultKind::illegal_address);
}

TEST(Checks, CatchOneBadLaneAfterManyGoodRequests) {
  for (const char* place : {"global.u32 %r0, [%rd1]", "shared.u32 %r0, [%r1]"}) {
    for (const char* pattern : {"mov.u32 %r1, tid;", "mul.lo.u32 %r1, tid, 3;", "mul.lo.u32 %r1, tid, %r9;"}) {
      for (const int64_t error : {int64_t{2}, int64_t{1} << 30, -(int64_t{1} << 30)}) {
        SCOPED_TRACE(format("{} {} {}", place, pattern, error));
        const Fault fault = fault_of(format(R"(
          .shared .align 4 .b8 tile[4096]; mov.u32 %r9, 0;
          again: {} setp.eq.u32 %p0, %r9, 9; setp.eq.and.u32 %p0, tid, 17, %p0; selp.s32 %r2, {}, 0, %p0;
          mad.lo.s32 %r1, %r1, 4, %r2; mad.wide.s32 %rd1, %r1, 1, in; ld.{};
          add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, 10; @%p1 bra again; st.shared.u32 [tile], 0;)",
                                            pattern, error, place));
        EXPECT_EQ(fault.kind, error == 2 ? FaultKind::misaligned_address : FaultKind::illegal_address);
        EXPECT_EQ(fault.thread[0], 17);
      }
    }
  }
}

TEST(Checks, AMisalignedAccessIsAFault) {
  EXPECT_EQ(fault_of("ld.global.u32 %r0, [mine+2];").kind, FaultKind::misaligned_address);
  EXPECT_EQ(fault_of(".shared .align 16 .b8 tile[64]; ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [tile+8];").kind,
            FaultKind::misaligned_address);
}

TEST(Checks, AnAccessJustPastAnAllocationIsReportedAndGoesOn) {
  Rig rig(format("ld.global.u32 %r0, [mine+{}]; st.global.u32 [mine], 1;", Rig::buffer_bytes - 4 * 1000));
  rig.run(32, 32);
  EXPECT_FALSE(rig.result.fault);
  ASSERT_EQ(rig.result.out_of_bounds.size(), 1);
  EXPECT_EQ(rig.result.out_of_bounds[0].address, rig.out + Rig::buffer_bytes);
  EXPECT_EQ(rig.result.out_of_bounds[0].thread[0], 1000 % 32);
}

uint64_t after_atomic(const std::string& operation, uint64_t before, const std::string& operands) {
  Rig rig(format("st.global.b64 [out], {:#x}; atom.global.{} %rd0, [out], {}; st.global.b64 [out+8], %rd0;", before,
                 operation, operands));
  rig.run(1);
  EXPECT_EQ(static_cast<uint16_t>(rig.output<uint64_t>(2)[1]), static_cast<uint16_t>(before));
  return rig.output<uint64_t>(1)[0];
}

TEST(Atomics, MatchTheManualAtTheirEdges) {
  EXPECT_EQ(after_atomic("add.u32", 0xffffffff, "2"), 1);
  EXPECT_EQ(after_atomic("add.u64", 0xffffffff, "2"), 0x100000001);
  EXPECT_EQ(after_atomic("min.s32", 1, "-1"), 0xffffffff);
  EXPECT_EQ(after_atomic("min.u32", 1, "-1"), 1);
  EXPECT_EQ(after_atomic("max.s64", 1, "-1"), 1);
  EXPECT_EQ(after_atomic("inc.u32", 5, "5"), 0);
  EXPECT_EQ(after_atomic("inc.u32", 4, "5"), 5);
  EXPECT_EQ(after_atomic("dec.u32", 0, "5"), 5);
  EXPECT_EQ(after_atomic("dec.u32", 9, "5"), 5);
  EXPECT_EQ(after_atomic("and.b32", 6, "3"), 2);
  EXPECT_EQ(after_atomic("or.b32", 6, "3"), 7);
  EXPECT_EQ(after_atomic("xor.b64", 6, "3"), 5);
  EXPECT_EQ(after_atomic("exch.b32", 6, "3"), 3);
  EXPECT_EQ(after_atomic("cas.b16", 0x70006, "6, 9"), 0x70009);
  EXPECT_EQ(after_atomic("cas.b32", 6, "5, 9"), 6);
  EXPECT_EQ(after_atomic("add.f32", 1, "0f00000001"), 0);
  EXPECT_EQ(after_atomic("add.f32", 0x7f800000, "0fFF800000"), 0x7fffffff);
  EXPECT_EQ(after_atomic("add.f32", 0xffc01234, "1.0"), 0x7fffffff);
  EXPECT_EQ(after_atomic("add.f64", std::bit_cast<uint64_t>(1.5), "1.0"), std::bit_cast<uint64_t>(2.5));
  EXPECT_EQ(after_atomic("add.noftz.f16x2", 0x3c000001, "0x3c000001"), 0x40000002);
}

TEST(Atomics, LoseNothingAcrossThreads) {
  Rig rig("and.b32 %r1, tid, 3; mad.wide.u32 %rd0, %r1, 4, out; atom.global.add.f32 %f0, [%rd0], 1.0;");
  rig.config.threads = 4;
  rig.run(256, 400);
  EXPECT_THAT(rig.output<float>(4), Each(64 * 400));
  EXPECT_EQ(rig.count(global_reduction_requests), 8 * 400) << "nothing reads the result";
}

TEST(Atomics, GiveEachLaneItsOwnTicket) {
  EXPECT_EQ(results_of(".shared .u32 next; atom.shared.add.u32 %r0, [next], 1;", 64),
            tabulate(64, [](uint32_t i) { return i; }));
}

// Each block reads `lines` lines of its own or the same ones, `passes` times.
CounterValues cache_counts(uint32_t lines, uint32_t passes, uint32_t blocks, bool shared_by_all, uint32_t threads = 1) {
  Rig rig(format(R"(
    mad.wide.u32 %rd1, %ctaid.x, {}, in; mad.wide.u32 %rd1, tid, 4, %rd1; mov.u32 %r1, 0;
    again: rem.u32 %r2, %r1, {}; mad.wide.u32 %rd0, %r2, 128, %rd1; ld.global.u32 %r0, [%rd0];
    add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, {}; @%p0 bra again;)",
                 shared_by_all ? 0 : lines * 128, lines, lines * passes));
  rig.config.l1_bytes = 16 << 10;
  rig.config.l2_bytes = 256 << 10;
  rig.config.multiprocessors = 4;
  rig.config.resident_blocks = 16;
  rig.config.threads = threads;
  rig.in = rig.memory.allocate(Rig::buffer_bytes << threads);
  return rig.run(32, blocks).totals;
}

TEST(Caches, KeepWhatFits) {
  const CounterValues counts = cache_counts(8, 10, 16, false);
  EXPECT_EQ(counts[l2_read_sectors], 16 * 8 * 4);
  EXPECT_EQ(counts[dram_read_sectors], 16 * 8 * 4);
}

TEST(Caches, AreSharedByTheWarpsThatRunTogether) {
  // One block's lines would fit in L1, but not those of the four on a multiprocessor.
  const CounterValues counts = cache_counts(80, 10, 16, false);
  EXPECT_GT(counts[l2_read_sectors], counts[global_load_sectors] * 0.95);
  EXPECT_LT(counts[dram_read_sectors], counts[global_load_sectors] * 0.2);
}

TEST(Caches, LetResidentBlocksShareOneFetch) {
  const CounterValues counts = cache_counts(8000, 2, 32, true);
  EXPECT_NEAR(counts[dram_read_sectors], 8000 * 4 * 2 * 2, 1000) << "once for each pass of each wave";
  EXPECT_NEAR(counts[l1_hit_sectors], counts[global_load_sectors] * 0.75, 1000);
}

TEST(Caches, GiveTheSameEstimatesOnAnyNumberOfThreadsAndAtAnyAddress) {
  EXPECT_EQ(cache_counts(1900, 8, 64, true, 1).values, cache_counts(1900, 8, 64, true, 3).values);
}

}  // namespace
}  // namespace wg::sim
