// The fast paths of accesses against the plain ones. Rig::run compares the results and every count.
#include <numeric>
#include <random>

#include "base/format.h"
#include "sim/harness.h"

namespace wg::sim {
namespace {

using enum Counter;

constexpr uint32_t random_rounds = 300;

// One of several kinds of pattern for each warp, moved about and repeated as real kernels do. In the second half of the
// rounds no mask comes again, so that the fast paths stop looking for patterns.
std::vector<uint32_t> random_indices(std::mt19937& random, uint32_t warps, uint32_t limit) {
  std::vector<uint32_t> indices, offsets(32);
  for (uint32_t warp = 0; warp < warps; ++warp) {
    const bool is_erratic = warp % random_rounds >= random_rounds / 2;
    if (is_erratic || warp % 4 == 0 || warp % 32 > 24) {
      const uint32_t kind = random() % 8, step = random() % 7, from = random() % 2 * (random() % 32);
      const uint32_t mask = is_erratic     ? random()
                            : random() % 2 ? ~0u
                            : random() % 2 ? ~0u << from >> random() % 8
                                           : random();
      for (uint32_t lane = 0; lane < 32; ++lane) {
        const uint32_t choices[] = {lane,
                                    0,
                                    lane * step,
                                    lane % 16 + lane / 16 * step * 8,
                                    31 - lane,
                                    lane / 16 * step,
                                    lane * lane / 6,
                                    static_cast<uint32_t>(random() % 200)};
        offsets[lane] = (mask >> lane & 1) != 0 ? choices[kind] : limit;
      }
    }
    const uint32_t origin = random() % (limit - 200);
    for (const uint32_t offset : offsets) indices.push_back(origin + offset);
  }
  return indices;
}

TEST(FastPaths, MoveAndCountAsThePlainOnesDoOnRandomAddresses) {
  struct Kind {
    std::string type, registers;
    uint32_t bytes;
  };
  const Kind kinds[] = {{"u8", "%r1", 1},
                        {"s8", "%r1", 1},
                        {"u16", "%r1", 2},
                        {"s16", "%r1", 2},
                        {"u32", "%r1", 4},
                        {"v2.u32", "{%r1, %r2}", 8},
                        {"v4.u32", "{%r1, %r2, %r3, %r4}", 16},
                        {"v4.u8", "{%r1, %r2, %r3, %r4}", 4},
                        {"v2.u16", "{%r1, %r2}", 4},
                        {"v4.u16", "{%r1, %r2, %r3, %r4}", 8},
                        {"u64", "%rd1", 8},
                        {"v2.u64", "{%rd1, %rd2}", 16}};
  const std::pair<std::string, std::string> places[] = {
      {".global", "add.u64 %rd5, out, 0x80000;"}, {".global", "mov.u64 %rd5, 0; add.u64 %rd5, out, 0x80000;"},
      {"", "add.u64 %rd5, out, 0x80000;"},        {".shared", "mov.u64 %rd5, tile;"},
      {"", "cvta.shared.u64 %rd5, tile;"},        {".local", "mov.u64 %rd5, stack;"},
      {"", "cvta.local.u64 %rd5, stack;"}};
  constexpr uint32_t rounds = random_rounds, limit = 256;
  std::mt19937 random(2);
  for (const auto& [space, base] : places) {
    for (const auto& [type, registers, bytes] : kinds) {
      SCOPED_TRACE(format("{} {} {}", base, space, type));
      // Each round loads from one pattern, adds all that it has to a checksum, and stores that to another.
      Rig rig(format(R"(
        .shared .align 16 .b8 tile[4096]; .local .align 16 .b8 stack[4096]; {0}
        mad.wide.u32 %rd6, tid, 4, in; mov.u32 %r9, 0; mov.u32 %r0, tid;
        round: mul.lo.u32 %r1, %r0, 3; mul.lo.u32 %r2, %r0, 5; mul.lo.u32 %r3, %r0, 7; mul.lo.u32 %r4, %r0, 9;
        mov.b64 %rd1, {{%r1, %r2}}; mov.b64 %rd2, {{%r3, %r4}};
        ld.global.u32 %r8, [%rd6]; setp.lt.u32 %p0, %r8, {5}; @!%p0 bra stored;
        mul.wide.u32 %rd8, %r8, {4}; add.s64 %rd7, %rd5, %rd8; st{1}.{2} [%rd7], {3};
        stored:
        ld.global.u32 %r8, [%rd6+{7}]; setp.lt.u32 %p0, %r8, {5}; @!%p0 bra loaded;
        mul.wide.s32 %rd9, %r8, {4}; add.s64 %rd10, %rd5, %rd9; ld{1}.{2} {3}, [%rd10];
        loaded:
        mad.lo.u64 %rd3, %rd1, 3, %rd2; mov.b64 {{%r5, %r6}}, %rd3; lop3.b32 %r5, %r5, %r6, %r4, 0x96;
        mad.lo.u32 %r0, %r0, 77, %r1; mad.lo.u32 %r0, %r0, 77, %r2; mad.lo.u32 %r0, %r0, 77, %r3; add.u32 %r0, %r0, %r5;
        add.u64 %rd6, %rd6, 128; add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, {6}; @%p1 bra round;
        st.global.u32 [mine], %r0;)",
                     base, space, type, registers, bytes, limit, rounds, rounds * 128));
      rig.set_input(random_indices(random, 2 * rounds, limit));
      EXPECT_EQ(rig.run().fault.value_or(Fault{}).message, "");
      EXPECT_THAT(rig.result.out_of_bounds, testing::IsEmpty());
    }
  }
}

TEST(FastPaths, UpdateAndCountAsThePlainOnesDoOnRandomAddresses) {
  constexpr uint32_t rounds = random_rounds, limit = 256;
  std::mt19937 random(3);
  for (const char* update :
       {"add.u32 [%rd7], tid", "max.s32 [%rd7], %r9", "add.u64 [%rd7], 3", "add.f32 [%rd7], 1.5"}) {
    for (const char* base : {"mov.u64 %rd5, out;", "cvta.shared.u64 %rd5, tile;"}) {
      SCOPED_TRACE(format("{} {}", base, update));
      Rig rig(format(R"(
        .shared .align 8 .b8 tile[2048]; {} mad.wide.u32 %rd6, tid, 4, in; mov.u32 %r9, 0;
        round: ld.global.u32 %r8, [%rd6]; setp.lt.u32 %p0, %r8, {}; mad.wide.u32 %rd7, %r8, 8, %rd5; @%p0 red.{};
        add.u64 %rd6, %rd6, 128; add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, {}; @%p1 bra round;
        mad.wide.u32 %rd7, tid, 64, %rd5; ld.u32 %r0, [%rd7]; st.global.u32 [mine+4096], %r0;)",
                     base, limit, update, rounds));
      rig.set_input(random_indices(random, rounds, limit));
      EXPECT_EQ(rig.run().fault.value_or(Fault{}).message, "");
      EXPECT_GT(rig.count(global_reduction_requests) + rig.count(shared_atomic_requests), rounds / 2);
    }
  }
}

TEST(FastPaths, ShareWhatOneAccessFoundWithOthersOfItsBase) {
  constexpr uint32_t rounds = 400, limit = 4096;
  std::mt19937 random(5);
  for (const char* address : {"mad.wide.u32 %rd7, %r8, 4, in;", "mul.wide.u32 %rd8, %r8, 4; add.s64 %rd7, in, %rd8;"}) {
    Rig rig(format(R"(
      mad.wide.u32 %rd6, tid, 4, in; mov.u32 %r9, 0; mov.u32 %r0, 0;
      round: ld.global.u32 %r8, [%rd6]; setp.ge.u32 %p0, %r8, {1}; @%p0 bra next;
      {0} ld.global.u32 %r1, [%rd7]; ld.global.u32 %r2, [%rd7+100]; ld.global.u16 %r3, [%rd7+2];
      ld.global.v2.u16 {{%r4, %r5}}, [%rd7+8]; and.b32 %r8, %r1, 1023; {0} ld.global.u32 %r6, [%rd7+4];
      mad.lo.u32 %r0, %r0, 31, %r2; mad.lo.u32 %r0, %r0, 31, %r3; mad.lo.u32 %r0, %r0, 31, %r4; add.u32 %r0, %r0, %r6;
      next: add.u64 %rd6, %rd6, 128; add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, {2}; @%p1 bra round;
      st.global.u32 [mine], %r0;)",
                   address, limit, rounds));
    rig.set_input(random_indices(random, rounds, limit));
    EXPECT_EQ(rig.run().fault.value_or(Fault{}).message, "");
    EXPECT_GT(rig.count(global_load_requests), 5 * rounds);
  }
}

TEST(FastPaths, CheckIndicesIntoATableLongAfterTheyLastRepeated) {
  constexpr uint32_t rounds = 200, words = Rig::buffer_bytes / 4 - 1024;
  Rig rig(format(R"(
    mad.wide.u32 %rd6, tid, 4, in; add.s64 %rd5, out, 4096; mov.u32 %r9, 0;
    round: ld.global.u32 %r8, [%rd6]; mul.wide.s32 %rd8, %r8, 4; add.s64 %rd7, %rd5, %rd8; red.global.add.u32 [%rd7], 1;
    add.u64 %rd6, %rd6, 128; add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, {}; @%p1 bra round;)",
                 rounds));
  std::mt19937 random(7);
  std::vector<uint32_t> indices = tabulate(32 * rounds, [&](uint32_t) { return random() % (words - 1); });
  for (const uint32_t odd : {words - 1, -5U, words}) {
    indices[32 * 150 + 9] = odd;
    rig.set_input(indices);
    EXPECT_EQ(rig.run().out_of_bounds.size(), odd == words);
    EXPECT_TRUE(odd == words || rig.output(words + 1024)[odd + 1024] == 1);
  }
}

TEST(FastPaths, CheckPointersAndSharedAddressesLongAfterTheyLastRepeated) {
  constexpr uint32_t rounds = 200, bytes = 4096;
  std::mt19937 random(9);
  std::vector<uint32_t> offsets = tabulate(32 * rounds, [&](uint32_t) { return random() % bytes / 4 * 4; });
  const std::pair<const char*, const char*> tables[] = {{".global", "table"}, {".shared", "tile"}};
  for (const auto& [space, name] : tables) {
    Rig rig(format(R"(
      .shared .align 4 .b8 tile[{3}]; mad.wide.u32 %rd6, tid, 4, in; mov.u64 %rd5, {1}; mov.u32 %r9, 0;
      round: ld.global.s32 %rd8, [%rd6]; add.s64 %rd7, %rd5, %rd8; ld{0}.u32 %r0, [%rd7]; st.global.u32 [mine], %r0;
      add.u64 %rd6, %rd6, 128; add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, {2}; @%p1 bra round;)",
                   space, name, rounds, bytes),
            format(".global .align 4 .b8 table[{}];", bytes));
    for (const uint32_t odd : {bytes - 4, bytes, -4U, 2U}) {
      SCOPED_TRACE(format("{} {}", space, odd));
      offsets[32 * 150 + 9] = odd;
      rig.set_input(offsets);
      EXPECT_EQ(rig.run().out_of_bounds.size(), odd == bytes || odd == -4U);
      EXPECT_EQ(rig.result.fault.has_value(), odd == 2);
    }
  }
}

TEST(FastPaths, CountTheSectorsOfAtomicsInASmallTable) {
  std::mt19937 random(8);
  for (const uint32_t words : {100, 4096, 200'000}) {
    Rig rig(R"(
      mad.wide.u32 %rd6, gid, 4, in; ld.global.u32 %r8, [%rd6]; mul.wide.u32 %rd8, %r8, 4; mov.u64 %rd5, table;
      add.s64 %rd7, %rd5, %rd8; atom.global.max.u32 %r0, [%rd7], 0; red.global.or.b32 [%rd7], 0;)",
            format(".global .align 4 .b8 table[{}];", 4 * words));
    rig.set_input(tabulate(256 * 32, [&](uint32_t) { return random() % words; }));
    rig.run(256, 32);
    EXPECT_GT(rig.count(global_reduction_sectors), 10 * rig.count(global_reduction_requests));
  }
}

// So many that they are counted in batches, the last of which is not full.
TEST(FastPaths, CountLongRunsOfRequestsThatHaveNoPattern) {
  const std::string scattered = "mul.lo.u32 %r3, %r1, %r1; shr.u32 %r3, %r3, 23;",
                    ragged = "shfl.sync.idx.b32 %r3, %r1, 0, 31, -1; shr.u32 %r3, %r3, 24; add.u32 %r3, %r3, %laneid;";
  for (const std::string& index : {scattered, ragged}) {
    for (const char* access :
         {"mad.wide.u32 %rd0, %r3, 1, in; ld.global.u8 %r4, [%rd0];",
          "mad.wide.u32 %rd0, %r3, 4, in; ld.global.u32 %r4, [%rd0]; ld.global.u32 %r5, [%rd0+36];",
          "mad.wide.u32 %rd0, %r3, 16, in; ld.global.v4.u32 {%r4, %r5, %r6, %r7}, [%rd0];",
          "mad.wide.u32 %rd0, %r3, 8, out; st.global.u64 [%rd0+4096], 1;",
          "mad.lo.u32 %r3, %r3, 2, tile; ld.shared.u16 %r4, [%r3];",
          "mad.lo.u32 %r3, %r3, 4, tile; red.shared.add.u32 [%r3], 1;"}) {
      SCOPED_TRACE(index + access);
      Rig rig(format(R"(.shared .align 4 .b8 tile[2048]; mov.u32 %r1, gid; mov.u32 %r9, 0;
                        again: mad.lo.u32 %r1, %r1, 747796405, 2891336453; {}
                        shfl.sync.idx.b32 %r2, %r1, 7, 31, -1; shr.u32 %r2, %r2, 26;
                        setp.gt.u32 %p0, %laneid, %r2; @%p0 bra skip; {}
                        add.u32 %r8, %r8, %r4; add.u32 %r8, %r8, %r5;
                        skip: add.u32 %r9, %r9, 1; setp.lt.u32 %p0, %r9, 203; @%p0 bra again;
                        mad.wide.u32 %rd0, gid, 4, out; st.global.u32 [%rd0], %r8;)",
                     index, access));
      rig.set_input(tabulate(1 << 12, [](uint32_t i) { return i * 2654435761U; }));
      EXPECT_EQ(rig.run(64, 3).fault.value_or(Fault{}).message, "");
      EXPECT_TRUE(rig.result.out_of_bounds.empty());
    }
  }
}

TEST(FastPaths, DoNotTakeAnIndexThatWrapsForANegativeOne) {
  // Lane 31's index is 4,294,967,295 in the last round, where the pattern of the earlier ones would put it at -1.
  const Fault fault = fault_of(R"(
    add.s64 %rd2, in, 4096; sub.u32 %r1, 31, tid; mul.lo.u32 %r1, %r1, 2; add.u32 %r1, %r1, 5; mov.u32 %r9, 0;
    again: mul.wide.u32 %rd0, %r1, 4; add.s64 %rd1, %rd2, %rd0; ld.global.u32 %r0, [%rd1]; st.global.u32 [mine], %r0;
    sub.u32 %r1, %r1, 1; add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, 7; @%p1 bra again;)");
  EXPECT_EQ(fault.kind, FaultKind::illegal_address);
  EXPECT_EQ(fault.thread[0], 31);
}

TEST(FastPaths, FollowIndicesAndAddressesThatNeverChange) {
  for (const char* index : {"tid, 1, 5", "tid, 3, 0", "tid, 0, 9", "tid, -1, 0", "tid, 1, -40"}) {
    SCOPED_TRACE(index);
    Rig rig(format(R"(
      .shared .align 8 .b8 tile[4096]; mad.lo.s32 %r1, {}; mad.lo.s32 %r2, %r1, 8, tile+1024; add.s64 %rd2, in, 4096;
      add.s32 %r3, %r1, %ctaid.x; mul.wide.s32 %rd0, %r3, 4; add.s64 %rd1, %rd2, %rd0; mov.u32 %r3, 0; ld.global.u32 %r4, [%rd1+4];
      add.s32 %r5, %r1, %ctaid.x; mul.wide.s32 %rd3, %r5, 4; add.s64 %rd4, %rd2, %rd3; ld.global.u32 %r6, [%rd4];
      st.shared.v2.u32 [%r2], {{%r4, %r6}}; bar.sync 0; ld.shared.u32 %r0, [%r2+4]; setp.lt.u32 %p0, tid, 40;
      @%p0 ld.shared.v2.u32 {{%r7, %r8}}, [%r2]; @%p0 sub.u32 %r7, %r7, %r8; @%p0 mul.lo.u32 %r0, %r0, %r7; st.global.u32 [mine], %r0;)",
                   index));
    rig.set_input(tabulate(4096, [](uint32_t i) { return i; }));
    rig.run(96, 3);
    EXPECT_EQ(rig.output(96 * 3)[96 * 2] - rig.output(1)[0], 2);
    EXPECT_THAT(rig.result.out_of_bounds, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace wg::sim
