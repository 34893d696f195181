// Thread block clusters, their barrier and their shared memory.
#include "base/format.h"
#include "sim/checked_rig.h"

namespace wg::sim {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string cluster_sync = "barrier.cluster.arrive; barrier.cluster.wait;";
// %r1 is the next block's rank, and %r2 the address of this thread's word in that block.
const std::string find_neighbour = R"(
  mov.u32 %r1, %cluster_ctarank; add.u32 %r1, %r1, 1; rem.u32 %r1, %r1, %cluster_nctarank;
  mapa.shared::cluster.u32 %r2, slot, %r1;)";

CheckedRig& in_clusters_of(CheckedRig& rig, uint32_t blocks) {
  rig.config.cluster = {{blocks, 1, 1}, true};
  return rig;
}

std::vector<Finding> cluster_findings(const std::string& body) {
  CheckedRig rig(find_neighbour + body);
  return in_clusters_of(rig, 2).check(64, 8).findings;
}

TEST(Clusters, NumberTheirBlocksAlongEachAxis) {
  Rig rig(R"(
    mad.lo.u32 %r0, %clusterid.y, 10, %clusterid.x; mad.lo.u32 %r0, %r0, 10, %cluster_ctaid.y;
    mad.lo.u32 %r0, %r0, 10, %cluster_ctaid.x; mad.lo.u32 %r0, %r0, 10, %cluster_ctarank;
    mad.lo.u32 %r0, %r0, 10, %nclusterid.y; mov.pred %p0, %is_explicit_cluster;
    mad.lo.u32 %r1, %ctaid.y, %nctaid.x, %ctaid.x; mad.wide.u32 %rd0, %r1, 4, out; @%p0 st.global.u32 [%rd0], %r0;)");
  rig.config.grid = {4, 9, 1};
  rig.config.cluster = {{2, 3, 1}, true};
  EXPECT_EQ(rig.run_once().blocks_finished, 36);
  EXPECT_EQ(rig.output(36), tabulate(36, [](uint32_t block) {
              const uint32_t x = block % 4, y = block / 4;
              return y / 3 * 100000 + x / 2 * 10000 + y % 3 * 1000 + x % 2 * 100 + (y % 3 * 2 + x % 2) * 10 + 3;
            }));
}

TEST(Clusters, ReadAndUpdateEachOthersSharedMemory) {
  CheckedRig rig(find_neighbour + "st.shared.u32 [slot], gid;" + cluster_sync +
                     "red.shared::cluster.add.u32 [%r2], 1000;" + cluster_sync + R"(
    cvt.u64.u32 %rd0, slot; cvta.shared.u64 %rd0, %rd0; mapa.u64 %rd0, %rd0, %r1; ld.u32 %r0, [%rd0];
    getctarank.u64 %r3, %rd0; setp.eq.u32 %p0, %r3, %r1; isspacep.shared %p1, %rd0; isspacep.shared::cluster %p2, %rd0;
    and.pred %p0, %p0, %p2; and.pred %p0, %p0, !%p1; @%p0 st.global.u32 [mine], %r0;)" +
                     cluster_sync,
                 CheckLevel::off);
  rig.config.threads = 2;
  in_clusters_of(rig, 4).run(64, 12);
  EXPECT_EQ(rig.output(768), tabulate(768, [](uint32_t i) { return i / 256 * 256 + (i + 64) % 256 + 1000; }));
}

TEST(Clusters, TheBarrierDoesNotWaitForThreadsThatHaveExited) {
  CheckedRig rig("setp.ge.u32 %p0, gid, 40; @%p0 ret;" + cluster_sync + cluster_sync + "st.global.u32 [mine], 1;",
                 CheckLevel::off);
  in_clusters_of(rig, 2).run(64, 2);
  EXPECT_THAT(rig.output(40), Each(1));
}

TEST(Clusters, FaultsNameTheBarrierOrTheBlock) {
  const auto message_of = [](const std::string& body) {
    CheckedRig rig(body, CheckLevel::off);
    rig.config.grid = {2, 1, 1};
    return in_clusters_of(rig, 2).run_once().fault.value_or(Fault{}).message;
  };
  EXPECT_THAT(message_of("barrier.cluster.wait;"), HasSubstr("the cluster's barrier cannot complete"));
  EXPECT_THAT(message_of("mapa.shared::cluster.u32 %r0, slot, 2; st.shared::cluster.u32 [%r0], 1;"),
              HasSubstr("block 2 of a cluster of 2"));
}

TEST(Clusters, ASampleRunsWholeOnes) {
  CheckedRig rig(cluster_sync, CheckLevel::off);
  rig.config.instruction_budget = 1000;
  rig.config.grid = {3000, 1, 1};
  const LaunchResult& result = in_clusters_of(rig, 3).run_once();
  EXPECT_LT(result.blocks_finished, 3000);
  EXPECT_EQ(result.blocks_finished % 3, 0);
  EXPECT_EQ(rig.count(Counter::barriers), 3000);
}

// Each block awaits 256 bytes from its neighbour.
std::string exchange(const std::string& send, bool waits = true) {
  return R"(
    mov.u32 %r3, tile; add.u32 %r3, %r3, 2048; mapa.shared::cluster.u32 %r4, %r3, %r1; setp.eq.u32 %p0, tid, 0;
    st.shared.u32 [slot+1024], gid; st.shared.u32 [slot], 0; @%p0 mbarrier.init.shared.b64 [%r3], 1;
    @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [%r3], 256;)" +
         cluster_sync + send +
         (waits ? "again: mbarrier.try_wait.parity.shared.b64 %p1, [%r3], 0; @!%p1 bra again;" : "") +
         "ld.shared.u32 %r0, [slot]; st.global.u32 [mine], %r0;" + cluster_sync;
}

TEST(Clusters, AsynchronousWritesSignalTheOtherBlocksMbarrier) {
  constexpr std::string_view signal = "mbarrier::complete_tx::bytes";
  for (const std::string& send :
       {format("st.async.shared::cluster.{}.u32 [%r2], gid, [%r4];", signal),
        format("red.async.relaxed.cluster.shared::cluster.{}.add.u32 [%r2], gid, [%r4];", signal),
        format("@%p0 cp.async.bulk.shared::cluster.shared::cta.{} [%r2], [slot+1024], 256, [%r4];", signal),
        format("@%p0 cp.reduce.async.bulk.shared::cluster.shared::cta.{}.max.u32 [%r2], [slot+1024], 256, [%r4];",
               signal)}) {
    SCOPED_TRACE(send);
    CheckedRig rig(find_neighbour + exchange(send), CheckLevel::off);
    in_clusters_of(rig, 2).run(64, 2);
    EXPECT_EQ(rig.output(128), tabulate(128, [](uint32_t i) { return i ^ 64; }));
    EXPECT_THAT(cluster_findings(exchange(send)), IsEmpty());
    EXPECT_THAT(cluster_findings(exchange(send, false)), testing::Not(IsEmpty()));
  }
}

TEST(Clusters, AMulticastReadsItsSourceOnce) {
  CheckedRig rig(find_neighbour + exchange(R"(setp.eq.u32 %p2, gid, 0;
    @%p2 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [slot], [in], 256, [%r3], 7;)"),
                 CheckLevel::off);
  rig.set_input(tabulate(64, [](uint32_t i) { return i * i; }));
  in_clusters_of(rig, 3).run(64, 3);
  EXPECT_EQ(rig.output(192), tabulate(192, [](uint32_t i) { return i % 64 * (i % 64); }));
  EXPECT_EQ(rig.count(Counter::texture_sectors), 8);
  EXPECT_EQ(rig.count(Counter::async_shared_wavefronts), 6);
}

TEST(Clusters, NoBlockIsCancelled) {
  EXPECT_THAT(results_of(R"(
    .reg .b128 answer; mbarrier.init.shared.b64 [done], 1; mbarrier.arrive.expect_tx.shared.b64 _, [done], 16;
    clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.multicast::cluster::all.b128 [response], [done];
    mbarrier.test_wait.parity.shared.b64 %p0, [done], 0; ld.shared.b128 answer, [response];
    clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 %p1, answer; and.pred %p0, %p0, !%p1; selp.u32 %r0, 1, 0, %p0;)",
                         1, ".shared .align 16 .b8 response[16]; .shared .b64 done;"),
              Each(1));
}

TEST(Clusters, OnlyTheirBarrierOrdersTwoBlocks) {
  const std::string write = "st.shared.u32 [slot], gid;",
                    read = "ld.shared::cluster.u32 %r0, [%r2]; st.global.u32 [mine], %r0;";
  EXPECT_THAT(cluster_findings(write + cluster_sync + read + cluster_sync + write), IsEmpty());
  EXPECT_THAT(cluster_findings(write + "bar.sync 0;" + read + cluster_sync),
              ElementsAre(testing::Field(&Finding::scope, RaceScope::grid)));
}

}  // namespace
}  // namespace wg::sim
