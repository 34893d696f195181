// Holds the race detector to one that keeps every access and a full vector clock for every thread.
#include <map>
#include <random>
#include <set>

#include "base/format.h"
#include "sim/check/races.h"
#include "sim/checked_rig.h"

namespace wg::sim {
namespace {

constexpr uint32_t block_threads = 64, grid_blocks = 3, grid_threads = block_threads * grid_blocks;

using SitePair = std::pair<uint32_t, uint32_t>;

SitePair pair_of(const PtxSite* one, const PtxSite* other) { return std::minmax(one->index, other->index); }

class SlowDetector : public Observer {
 public:
  explicit SlowDetector(std::set<SitePair>& races) : races_(races) {}

  void on_access(const Access& access) override {
    const PtxSite* site = access.threads.instruction;
    const bool is_strong = access.is_volatile || access.kind == AccessKind::reduction;
    const uint64_t block = access.threads.block;
    for (const uint32_t lane : Lanes(access.threads.lanes)) {
      const uint32_t thread = thread_of(access.threads, lane);
      const uint32_t actor = thread + (site->form.opcode == ptx::Opcode::cp ? grid_threads : 0);
      Clock& clock = clocks_[thread];
      const uint32_t time = ++times_[actor];
      if (actor == thread) clock[actor] = time;
      const uint64_t address = access.address(lane) + (access.space == ptx::Space::shared ? block << 20 : 0);
      if (is_strong && access.kind == AccessKind::load) {
        join(clock, released_[{address, grid_blocks}]);
        join(clock, released_[{address, block}]);
      } else if (is_strong) {
        join(released_[{address, grid_blocks}], fenced_for_grid_[block]);
        join(released_[{address, block}], fenced_for_block_[block]);
        if (site->form.has(ptx::Flag::release)) join(released_[{address, grid_blocks}], clock);
      }
      for (uint64_t word = address; word < address + access.bytes; word += 4) {
        for (const Past& past : history_[word]) {
          const bool conflicts = (past.writes || access.kind != AccessKind::load) && !(past.is_strong && is_strong);
          if (conflicts && past.actor != actor && clock[past.actor] < past.time)
            races_.insert(pair_of(past.site, site));
        }
        history_[word].push_back({site, actor, time, access.kind != AccessKind::load, is_strong});
      }
    }
  }

  void on_fence(const Threads& threads) override {
    join(fenced_for_block_[threads.block], clock_of(threads));
    if (!threads.instruction->form.has(ptx::Flag::cta)) join(fenced_for_grid_[threads.block], clock_of(threads));
  }

  void on_barrier_arrive(const Threads& threads, BarrierUse use) override {
    join(barriers_[use.id].clock, clock_of(threads));
    if (use.blocking) barriers_[use.id].waiting.push_back(threads);
  }
  void on_barrier_release(uint64_t /*block*/, uint32_t id) override {
    for (const Threads& threads : barriers_[id].waiting) learn(threads, barriers_[id].clock);
    barriers_.erase(id);
  }
  void on_warp_barrier(const Threads& threads, Mask /*members*/) override { learn(threads, clock_of(threads)); }

  void on_mbarrier(const Threads& threads, MbarrierAction action, SharedAddress /*address*/, bool completed) override {
    if (action == MbarrierAction::init) arrivals_ = phase_ = {};
    if (action == MbarrierAction::arrive) join(arrivals_, clock_of(threads));
    for (const uint32_t lane : Lanes(action == MbarrierAction::track_copies ? threads.lanes : 0)) {
      const uint32_t copier = thread_of(threads, lane) + grid_threads;
      arrivals_[copier] = times_[copier];
    }
    if (completed && action == MbarrierAction::arrive) phase_ = arrivals_;
    if (completed && action == MbarrierAction::test_parity) learn(threads, phase_);
  }

  void on_async_commit(const Threads& threads, Engine /*engine*/) override {
    for (const uint32_t lane : Lanes(threads.lanes))
      commits_[thread_of(threads, lane)].push_back(times_[thread_of(threads, lane) + grid_threads]);
  }
  void on_async_wait(const Threads& threads, Engine /*engine*/, uint32_t left) override {
    for (const uint32_t lane : Lanes(threads.lanes)) {
      const uint32_t thread = thread_of(threads, lane);
      uint32_t& known = clocks_[thread][thread + grid_threads];
      if (commits_[thread].size() > left) known = std::max(known, commits_[thread].rbegin()[left]);
    }
  }

 private:
  // The threads, and then their copies.
  using Clock = std::array<uint32_t, 2 * grid_threads>;

  struct Past {
    const PtxSite* site;
    uint32_t actor, time;
    bool writes, is_strong;
  };

  struct Barrier {
    Clock clock{};
    std::vector<Threads> waiting;
  };

  static uint32_t thread_of(const Threads& threads, uint32_t lane) {
    return threads.block * block_threads + threads.warp * warp_size + lane;
  }
  static void join(Clock& clock, const Clock& other) {
    uint32_t* mine = clock.data();
    for (const uint32_t time : other) *mine = time > *mine ? time : *mine, ++mine;
  }
  Clock clock_of(const Threads& threads) const {
    Clock clock{};
    for (const uint32_t lane : Lanes(threads.lanes)) join(clock, clocks_[thread_of(threads, lane)]);
    return clock;
  }
  void learn(const Threads& threads, const Clock& clock) {
    for (const uint32_t lane : Lanes(threads.lanes)) join(clocks_[thread_of(threads, lane)], clock);
  }

  std::set<SitePair>& races_;
  Clock times_{}, arrivals_{}, phase_{};
  std::array<Clock, grid_threads> clocks_{};
  std::array<Clock, grid_blocks> fenced_for_block_{}, fenced_for_grid_{};
  std::map<std::pair<uint64_t, uint64_t>, Clock> released_;  // By address, and by block or for all.
  std::map<uint32_t, Barrier> barriers_;
  std::array<std::vector<uint32_t>, grid_threads> commits_;
  std::map<uint64_t, std::vector<Past>> history_;
};

// A few accesses to one small array, with steps between them that may or may not order them. No two store one value.
class RandomKernel {
 public:
  explicit RandomKernel(uint32_t seed) : random_(seed), is_shared_(below(2) == 0) {
    text = R"(mov.u32 %r9, %ctaid.x; mov.u32 %r8, %laneid; setp.eq.u32 %p2, tid, 0; setp.lt.u32 %p3, tid, 32;
              @%p2 mbarrier.init.shared.b64 [tile+4088], 64; bar.sync 0;)";
    for (uint32_t accesses = 2 + below(2); accesses > 0; --accesses) {
      add_access();
      for (uint32_t steps = accesses == 1 ? 0 : 1 + below(3); steps > 0; --steps) add_ordering();
    }
  }

  std::string text;

 private:
  uint32_t below(uint32_t count) { return random_() % count; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  // Sets %p1.
  void choose_threads() {
    const uint32_t bits = one_of({0, 0, 0, 1, 16, 32, 48, 63}), wanted = bits & one_of({0, 0, 1, 17, 32, 63});
    text += format("and.b32 %r1, tid, {}; setp.eq.u32 %p1, %r1, {};", bits, wanted);
  }

  void add_access() {
    const uint32_t kind = below(is_shared_ ? 9 : 7), bytes = kind == 6 || below(4) != 0 ? 4 : 8;
    choose_threads();
    const uint32_t flip = one_of({0, 0, 0, 1, 2, 16, 31, 32}), stride = one_of({1, 1, 1, 1, 2, 3, kind < 3 ? 0 : 1});
    // One block may use shared memory in a way of its own.
    const uint32_t odd_block = is_shared_ && below(4) == 0 ? below(8) : 8;
    text += format("xor.b32 %r2, tid, {}; setp.eq.u32 %p5, %r9, {}; @%p5 xor.b32 %r2, %r2, 33;", flip, odd_block);
    text += format("mul.lo.u32 %r2, %r2, {};", stride * bytes);
    // Blocks mostly keep to their own part. Otherwise one block reaches into the first's.
    const bool strays = !is_shared_ && below(3) == 0;
    if (strays) text += format("setp.eq.and.u32 %p1, %r9, {}, %p1;", 1 + below(2));
    text += is_shared_ ? "mov.u32 %r3, tile; add.u32 %r3, %r3, %r2;"
                       : format("mad.lo.u32 %r2, %r9, {}, %r2; mad.wide.u32 %rd3, %r2, 1, out;", strays ? 0 : 2048);
    const char *space = is_shared_ ? "shared" : "global", *address = is_shared_ ? "[%r3]" : "[%rd3]";
    const char* value = bytes == 4 ? "%r4" : "%rd4";
    text += format("add.u32 %r4, gid, {}; mov.b64 %rd4, {{%r4, %r4}};", ++stores_ * 2 * grid_threads);
    if (kind < 3) text += format("@%p1 ld.{}.b{} {}, {};\n", space, bytes * 8, value, address);
    if (kind >= 3 && kind < 6) text += format("@%p1 st.{}.b{} {}, {};\n", space, bytes * 8, address, value);
    if (kind == 6) text += format("@%p1 red.{}.add.u32 {}, 1000000;\n", space, address);
    if (kind > 6)
      text += format("mad.wide.u32 %rd5, %r4, 8, in; @%p1 cp.async.ca.shared.global [%r3], [%rd5], {};\n", bytes);
  }

  void add_ordering() {
    choose_threads();
    const std::string flag = format("[out+{}]", 16384 + 4 * (below(4) / 3));
    switch (below(is_shared_ ? 12 : 9)) {
      case 0: text += "bar.sync 0;"; break;
      case 1: text += "bar.warp.sync -1;"; break;
      case 2: {
        const auto [bits, members] = one_of<std::pair<int, int>>({{30, 3}, {29, 5}, {15, 0x10001}, {16, 0xffff}});
        text += format("and.b32 %r5, %r8, {}; shl.b32 %r5, {}, %r5; bar.warp.sync %r5;", bits, members);
        break;
      }
      case 3:
        text += format("@{0}%p3 bar.arrive {2}, 64; @{1}%p3 bar.sync {2}, 64;", stores_ % 2 ? "!" : "",
                       stores_ % 2 ? "" : "!", ++barriers_);
        break;
      case 4:
        text += format("@%p1 membar.{}; @%p1 st.volatile.global.u32 {}, 1;", one_of({"gl", "gl", "cta"}), flag);
        [[fallthrough]];
      case 5:
        choose_threads();
        text += format("@%p1 ld.acquire.gpu.global.u32 %r6, {};", flag);
        break;
      case 6: text += format("@%p1 st.release.gpu.global.u32 {0}, 1; ld.acquire.gpu.global.u32 %r6, {0};", flag); break;
      case 7:
        text += format(R"(bar.sync 0; @%p2 ld.acquire.gpu.global.u32 %r6, {0};
                          @%p2 st.release.gpu.global.u32 {0}, 1; bar.sync 0;)",
                       flag);
        break;
      case 8:
        if (below(2) == 0) text += "cp.async.mbarrier.arrive.shared.b64 [tile+4088];";
        text += format(R"(mbarrier.arrive.shared.b64 _, [tile+4088];
                          wait{0}: mbarrier.test_wait.parity.shared.b64 %p4, [tile+4088], {1}; @!%p4 bra wait{0};)",
                       phases_, phases_ % 2);
        ++phases_;
        break;
      case 9: text += "@%p1 cp.async.commit_group;"; [[fallthrough]];
      case 10: text += format("cp.async.commit_group; cp.async.wait_group {};", below(2)); break;
      default: text += "@%p1 cp.async.wait_all;";
    }
    text += '\n';
  }

  std::mt19937 random_;
  bool is_shared_;
  uint32_t stores_ = 0, barriers_ = 0, phases_ = 0;
};

std::vector<uint32_t> distinct_words() {
  std::vector<uint32_t> input(1 << 14);
  for (uint32_t i = 0; i < input.size(); ++i) input[i] = ~i;
  return input;
}

TEST(RaceProperty, ALaunchThatIsCheckedInPartsHasTheRacesOfOneDryRun) {
  constexpr uint32_t kernels = 600, blocks = 8;
  const std::vector<uint32_t> input = distinct_words();
  uint32_t racy = 0;
  for (uint32_t seed = kernels; seed < 2 * kernels; ++seed) {
    const RandomKernel kernel(seed);
    SCOPED_TRACE(format("seed {}:\n{}", seed, kernel.text));
    CheckedRig rig(kernel.text);
    rig.set_input(input);
    rig.config.threads = 1 + seed % 3;
    const CheckResult result = rig.check(block_threads, blocks);
    ASSERT_EQ(result.blocks.blocks_finished, blocks);

    Findings findings(*rig.module.find_kernel("kernel"), rig.config);
    DryRunBudget budget({});
    rig.dry_run(*RaceCheck().begin_dry_run({*rig.module.find_kernel("kernel"), rig.config, findings, budget}));
    ASSERT_EQ(result.findings.size(), findings.take().size());
    racy += !result.findings.empty();
  }
  EXPECT_GT(racy, kernels / 5);
  EXPECT_LT(racy, kernels * 4 / 5);
}

TEST(RaceProperty, FindsARaceExactlyWhereTheSlowDetectorDoes) {
  constexpr uint32_t kernels = 600;
  const std::vector<uint32_t> input = distinct_words();
  uint32_t racy = 0;
  for (uint32_t seed = 0; seed < kernels; ++seed) {
    const RandomKernel kernel(seed);
    SCOPED_TRACE(format("seed {}:\n{}", seed, kernel.text));
    std::set<SitePair> races;
    CheckedRig rig(kernel.text);
    rig.set_input(input);
    rig.config.threads = 1 + seed % 3;
    const CheckResult result = rig.check(block_threads, grid_blocks);
    SlowDetector slow(races);
    rig.dry_run(slow);
    ASSERT_EQ(result.blocks.blocks_finished, grid_blocks);
    ASSERT_EQ(result.findings.empty(), races.empty());
    for (const Finding& finding : result.findings)
      ASSERT_THAT(races, testing::Contains(pair_of(finding.at.site, finding.other.value_or(finding.at).site)));
    racy += !races.empty();
  }
  EXPECT_GT(racy, kernels / 5);
  EXPECT_LT(racy, kernels * 4 / 5);
}

}  // namespace
}  // namespace wg::sim
