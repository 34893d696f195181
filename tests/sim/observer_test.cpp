#include "sim/observer.h"

#include <mutex>

#include "base/format.h"
#include "sim/exec/access_cache.h"
#include "sim/harness.h"

namespace wg::sim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::StartsWith;

// Writes a line for each event. Of an access, it gives the last lane's address and the first byte that it stores.
class Recorder : public Observer {
 public:
  void on_allocate(const Allocation& allocation) override { add("allocate {}", allocation.size); }
  void on_free(const Allocation& allocation) override { add("free {}", allocation.size); }
  Observer* on_launch_begin(const Kernel& kernel, const LaunchConfig& /*config*/) override {
    add("launch {}", kernel.name);
    return looks_inside ? this : nullptr;
  }
  void on_launch_end(const LaunchConfig& /*config*/, const LaunchResult& result) override {
    add("launch end, {} written", result.distinct_bytes_written);
  }
  void on_block_begin(uint64_t block, std::span<const SharedVariable> variables) override {
    add("block {}", block);
    for (const auto& [name, offset, bytes] : variables) add("{} at {}+{}", name, offset, bytes);
  }
  void on_block_end(uint64_t block) override { add("block {} end", block); }
  void on_exit(const Threads& threads) override { add("exit {}", text_of(threads)); }
  void on_call(const Threads& /*threads*/, uint32_t frame, uint32_t variables, uint32_t end) override {
    add("call {} {}", variables - frame, end - frame);
  }
  void on_access(const Access& access) override {
    constexpr std::array kinds = {"load", "store", "atomic", "reduction"};
    const uint32_t lane = std::bit_width(access.threads.lanes) - 1;
    const Allocation* allocation = access.allocations.find(access.address(lane));
    const std::byte* value = access.new_value(lane);
    add("{} {}{} {}+{} by {}{}{}", name_of(access.space), kinds[static_cast<int>(access.kind)],
        access.is_volatile ? " volatile" : "", access.address(lane) - (allocation ? allocation->address : 0),
        access.bytes, text_of(access.threads), value ? format(" = {}", static_cast<int>(*value)) : "",
        access.issuer ? format(" for {}", *access.issuer) : "");
    if (looks_at_instructions) add("{}", access.threads.instruction->instruction);
    if (access.threads.instruction->form.has(ptx::Flag::acquire)) add("acquires");
  }
  void on_fence(const Threads& threads) override {
    add("fence {}", threads.instruction->form.has(ptx::Flag::cta) ? "block" : "grid");
  }
  void on_barrier_arrive(const Threads& threads, BarrierUse use) override {
    add("arrive {} {}", +use.id, text_of(threads));
  }
  void on_barrier_release(uint64_t /*block*/, uint32_t id) override { add("release {}", id); }
  void on_warp_barrier(const Threads& threads, Mask members) override {
    add("syncwarp {} with {:x}", text_of(threads), members);
  }
  void on_shuffle(const Threads& /*threads*/, const PerLane<Mask>& members, const PerLane<uint32_t>& sources) override {
    add("shuffle {:x} from {}", members[0], sources[0]);
  }
  void on_mbarrier(const Threads& /*thread*/, MbarrierAction action, SharedAddress address, bool completed) override {
    constexpr std::array actions = {"init", "arrive", "drop", "expect", "complete", "track", "test", "test"};
    add("mbarrier {} {}{}", address.offset, actions[static_cast<int>(action)], completed ? " completed" : "");
  }
  void on_async_commit(const Threads& /*threads*/, Engine engine) override {
    add("commit {}", engine == Engine::bulk_to_global);
  }
  void on_async_wait(const Threads& /*threads*/, Engine engine, uint32_t left) override {
    add("wait {} {}", engine == Engine::bulk_to_global, left);
  }

  std::vector<std::string> events;
  bool looks_inside = true;
  bool looks_at_instructions = false;

 private:
  static std::string text_of(const Threads& threads) {
    return format("{}.{}.{:x}", threads.block, threads.warp, threads.lanes);
  }

  template <class... Values>
  void add(fmt::format_string<Values...> pattern, Values&&... values) {
    const std::lock_guard lock(mutex_);
    events.push_back(wg::format(pattern, std::forward<Values>(values)...));
  }

  std::mutex mutex_;
};

constexpr const char* variables = ".shared .align 16 .b8 tile[1024]; .const .align 4 .b32 table[4] = {1, 2, 3, 4};";

// The events inside the blocks. They are the same on every level, and change neither the output nor any count.
std::vector<std::string> events_of(const std::string& body, uint32_t threads, Recorder&& recorder = {},
                                   const std::string& declarations = variables) {
  Rig rig(body, declarations);
  rig.config.block = {threads, 1, 1};
  const LaunchResult unobserved = rig.run_once();
  EXPECT_EQ(unobserved.fault.value_or(Fault{}).message, "");
  const std::vector<uint32_t> output = rig.output(threads);
  rig.memory.observer = &recorder;
  const LaunchResult& observed = rig.run(threads);
  rig.memory.observer = nullptr;
  EXPECT_EQ(rig.output(threads), output);
  EXPECT_EQ(observed.distinct_bytes_read, unobserved.distinct_bytes_read);
  EXPECT_TRUE(std::ranges::equal(observed.sites, unobserved.sites, {}, &SiteCounts::counts, &SiteCounts::counts));
  EXPECT_EQ(observed.totals, unobserved.totals);

  const std::vector<std::string>& all = recorder.events;
  const size_t each = all.size() / levels_of_this_machine().size();
  EXPECT_TRUE(std::equal(all.begin() + each, all.end(), all.begin())) << "the levels give different events";
  std::vector<std::string> inside(all.begin(), all.begin() + each);
  std::erase_if(inside, [](const std::string& event) {
    return event.starts_with("launch") || event.starts_with("block") || event.starts_with("tile");
  });
  return inside;
}

TEST(Observer, SeesAccessesOfEverySpace) {
  EXPECT_THAT(events_of(R"(.local .align 4 .b8 stack[16];
      st.global.u32 [mine], tid; ld.acquire.gpu.u32 %r1, [in+8]; st.local.u32 [stack+4], 7; ld.local.u32 %r2, [stack+4];
      ld.const.u32 %r3, [table+8]; mov.u64 %rd1, table; mad.wide.u32 %rd1, tid, 4, %rd1; ld.const.u32 %r4, [%rd1];
      cvta.shared.u64 %rd2, tile; st.u8 [%rd2+3], 9; red.shared.add.u32 [tile], 1;
      atom.global.add.u32 %r5, [out+64], 1; st.global.u32 [out+128], %r5; ret;)",
                        2),
              ElementsAre("global store 4+4 by 0.0.3 = 1", "global load volatile 8+4 by 0.0.3", "acquires",
                          "local store 4+4 by 0.0.3 = 7", "local load 4+4 by 0.0.3", "const load 8+4 by 0.0.3",
                          "const load 4+4 by 0.0.3", "shared store 3+1 by 0.0.3 = 9", "shared reduction 0+4 by 0.0.3",
                          "global atomic 64+4 by 0.0.3", "global store 128+4 by 0.0.3 = 1", "exit 0.0.3"));
}

TEST(Observer, SeesEachOfTheAccessesThatAreCountedAsOne) {
  const std::string body = "st.shared.u32 [tile+4], 6; st.shared.u32 [tile], 5; ret;";
  Rig rig(body, variables);
  EXPECT_EQ(rig.run().totals[Counter::shared_store_requests], 1);
  Recorder recorder;
  recorder.looks_at_instructions = true;
  EXPECT_THAT(events_of(body, 1, std::move(recorder)),
              ElementsAre("shared store 0+4 by 0.0.1 = 5", "st.shared.u32 [tile], 5", "shared store 4+4 by 0.0.1 = 6",
                          "st.shared.u32 [tile+4], 6", "exit 0.0.1"));
}

TEST(Observer, SeesBarriersAndThoseWhoMissThem) {
  EXPECT_THAT(events_of("setp.ge.u32 %p1, tid, 36; @%p1 ret; bar.sync 0; membar.cta; fence.sc.gpu; ret;", 40),
              ElementsAre("arrive 0 0.0.ffffffff", "exit 0.1.f0", "arrive 0 0.1.f", "release 0", "fence block",
                          "fence grid", "exit 0.0.ffffffff", "fence block", "fence grid", "exit 0.1.f"));
}

TEST(Observer, SeesWarpBarriersByGroupAndShuffles) {
  EXPECT_THAT(events_of(R"(and.b32 %r1, tid, 2; shl.b32 %r1, 3, %r1; bar.warp.sync %r1;
      shfl.sync.down.b32 %r2, tid, 2, 31, %r1; ret;)",
                        4),
              ElementsAre("syncwarp 0.0.3 with 3", "syncwarp 0.0.c with c", "syncwarp 0.0.3 with 3",
                          "syncwarp 0.0.c with c", "shuffle 3 from 2", "exit 0.0.f"));
}

TEST(Observer, SeesAsynchronousCopiesAndTheirWaits) {
  EXPECT_THAT(events_of(R"(cp.async.ca.shared.global [tile], [in], 16; cp.async.commit_group; cp.async.wait_group 1;
      cp.async.wait_all; mbarrier.init.shared.b64 [tile+64], 1; cp.async.mbarrier.arrive.shared.b64 [tile+64];
      mbarrier.arrive.expect_tx.shared.b64 %rd1, [tile+64], 32;
      cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [in], 32, [tile+64];
      mbarrier.test_wait.shared.b64 %p1, [tile+64], %rd1; cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;
      ret;)",
                        1),
              ElementsAre("global load 0+16 by 0.0.1", "shared store 0+16 by 0.0.1 = 0", "commit false", "wait false 1",
                          "commit false", "wait false 0", "mbarrier 64 init", "mbarrier 64 track", "mbarrier 64 expect",
                          "mbarrier 64 arrive", "global load 16+16 by 0.0.3 for 0", "shared store 16+16 by 0.0.3 for 0",
                          "mbarrier 64 complete completed", "mbarrier 64 test completed", "commit true", "wait true 0",
                          "exit 0.0.1"));
}

TEST(Observer, SeesANewFrameForACall) {
  EXPECT_THAT(events_of("{ .param .b32 a; st.param.b32 [a], tid; call f, (a); } ret;", 1, {},
                        ".func f(.param .b32 x) { .local .align 4 .b8 own[28]; ret; }"),
              Contains("call 4 32"));
}

TEST(Observer, ChangesNoCountOfAKernelWithManyWarps) {
  EXPECT_THAT(events_of(R"(shl.b32 %r1, tid, 3; mov.u32 %r2, tile; add.u32 %r1, %r1, %r2; mov.u32 %r3, 0;
      again: mad.lo.u32 %r4, tid, 33, %r3; mad.wide.u32 %rd1, %r4, 4, in; ld.global.u32 %r5, [%rd1];
      st.shared.u32 [%r1], %r5; st.shared.u32 [%r1+4], tid; bar.sync 0;
      ld.shared.u32 %r6, [tile+8]; ld.const.u32 %r8, [table]; ld.shared.u32 %r7, [tile+12];
      setp.lt.u32 %p1, tid, 40; @%p1 st.global.u32 [mine], %r7; bar.sync 0;
      add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 50; @%p2 bra again;)",
                        128),
              Contains(StartsWith("release")).Times(100));
}

TEST(Observer, SeesLaunchesAndBlocksOrOnlyTheLaunch) {
  Recorder recorder;
  Rig rig("st.shared.u32 [tile], tid; st.global.u32 [mine], tid;", variables);
  rig.memory.observer = &recorder;
  rig.config.grid = {2, 1, 1};
  rig.run_once();
  EXPECT_EQ(recorder.events.front(), "launch kernel");
  EXPECT_THAT(recorder.events,
              IsSupersetOf({"block 0", "tile at 0+1024", "global store 4+4 by 1.0.1 = 0", "block 1 end"}));
  recorder.events.clear();
  recorder.looks_inside = false;
  rig.run_once();
  EXPECT_THAT(recorder.events, ElementsAre("launch kernel", "launch end, 32 written"));
}

TEST(Observer, SeesEveryKindOfAllocation) {
  Recorder recorder;
  DeviceMemory memory;
  memory.observer = &recorder;
  memory.release(memory.allocate(100));
  std::array<char, 64> host{};
  memory.register_host(reinterpret_cast<uint64_t>(host.data()), host.size());
  memory.heap().release(memory.heap().allocate(16, 1000));
  const uint64_t reserved = memory.reserve(1 << 21, 1 << 21, 0);
  memory.add_mapped({reserved, 4096});
  memory.remove_mapped(reserved, 4096);
  EXPECT_THAT(recorder.events, ElementsAre("allocate 100", "free 100", "allocate 64", "allocate 1000", "allocate 16",
                                           "free 16", "allocate 4096", "free 4096"));
}

}  // namespace
}  // namespace wg::sim
