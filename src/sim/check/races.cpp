#include "sim/check/races.h"

#include "sim/check/running_blocks.h"
#include "sim/check/shadow_memory.h"
#include "sim/check/signals.h"

namespace wg::sim {
namespace {

bool has_one_address(const Access& access) {
  const uint64_t first = access.addresses[first_lane(access.threads.lanes)];
  for (const uint32_t lane : Lanes(access.threads.lanes)) {
    if (access.addresses[lane] != first) return false;
  }
  return true;
}

bool stores_one_value(const Access& access) {
  if (!access.has_values()) return false;
  const std::byte* first = access.new_value(first_lane(access.threads.lanes));
  for (const uint32_t lane : Lanes(access.threads.lanes)) {
    if (!are_equal(access.new_value(lane), first, access.bytes)) return false;
  }
  return true;
}

class RaceDetector final : public Observer {
 public:
  explicit RaceDetector(const CheckedLaunch& launch)
      : findings_(launch.findings),
        budget_(launch.budget),
        block_threads_(volume_of(launch.config.block)),
        has_clusters_(launch.config.cluster.size() > 1),
        is_in_parts_(launch.kind != DryRunKind::whole),
        shadow_(launch, block_numbers_) {}

  void on_block_begin(uint64_t number, std::span<const SharedVariable> /*variables*/) override {
    budget_.hold(sizeof number);
    BlockState& block = blocks_.begin(number, *this);
    block.order.start(block_numbers_.size());
    block_numbers_.push_back(number);
    block.signals.start();
    block.shared.outlasts_barriers = has_clusters_;
    block.shared.owner = has_clusters_ ? std::optional(block.order.block()) : std::nullopt;
    begin_phase(block);
  }
  void on_block_end(uint64_t number) override { blocks_.end(number); }
  void on_part_end() override { shadow_.end_part(); }
  void absorb(Observer& other) override { shadow_.absorb(static_cast<RaceDetector&>(other).shadow_); }
  void on_exit(const Threads& threads) override { enter(threads).order.exit(threads.warp, threads.lanes); }

  void on_access(const Access& access) override {
    if (access.space != ptx::Space::shared && access.space != ptx::Space::global) return;
    const Threads& threads = access.threads;
    BlockState &home = blocks_[access.owner], &block = blocks_[threads.block];
    block.order.resume(threads.warp, access.issuer ? lane_bit(*access.issuer) : threads.lanes);
    const bool loads = access.kind == AccessKind::load, stores = access.kind == AccessKind::store;
    const SiteTraits traits = threads.instruction->traits;
    const bool polls = loads && traits.decides && (access.may_wait || traits.bypasses_l1);
    // Older code sets its flag, or frees its lock, with a plain store just after the fence.
    const bool sets_flag = stores && block.signals.take_fence(threads.warp) && has_one_address(access);
    const bool is_strong = access.is_volatile || polls || sets_flag || (!loads && !stores);
    const Stamp stamp{block.order.block(), tick(), agent_of(threads.warp, access.engine)};
    // What it sees is meant to come from other blocks.
    if (is_in_parts_ && access.space == ptx::Space::global &&
        (polls || (access.may_wait && loads) || access.kind == AccessKind::atomic))
      throw DryRunBudget::Stop{};
    if (is_strong) {
      if (!loads) block.signals.release(access, home.signals);
      const bool is_data = access.space == ptx::Space::shared && traits.is_volatile && !polls;
      if (access.kind == AccessKind::atomic || (loads && !is_data)) block.signals.acquire(access, home.signals);
    }
    home.shared.outlasts_barriers |= access.engine != Engine::thread;
    const AccessRecord record{.site = threads.instruction,
                              .stamp = stamp,
                              .lanes = threads.lanes,
                              .bytes = static_cast<uint8_t>(access.bytes),
                              .kind = access.kind,
                              .is_strong = is_strong,
                              .is_one_value = stores_one_value(access)};
    shadow_.add(access, record, polls, block.order, home.shared);
  }

  void on_fence(const Threads& threads) override { enter(threads).signals.fence(threads); }

  void on_barrier_arrive(const Threads& threads, BarrierUse use) override {
    enter(threads).order.arrive_at_barrier(threads.warp, threads.lanes, use);
  }
  void on_barrier_release(uint64_t number, uint32_t id) override {
    BlockState& block = blocks_[number];
    if (block.order.release_barrier(id)) begin_phase(block);
  }
  void on_warp_barrier(const Threads& threads, Mask members) override {
    blocks_[threads.block].order.arrive_at_warp_barrier(threads.warp, threads.lanes, members);
  }

  void on_mbarrier(const Threads& threads, MbarrierAction action, SharedAddress address, bool completed) override {
    if (action == MbarrierAction::init) tick();
    Signals& home = blocks_[address.block].signals;
    const auto missed = enter(threads).signals.use_mbarrier(threads, action, home, address.offset, completed);
    if (!missed || !findings_.is_new(FindingKind::data_race, threads.instruction, missed->thread.instruction)) return;
    findings_.add({FindingKind::data_race,
                   findings_.thread_at(threads, std::bit_width(threads.lanes) - 1, AccessKind::atomic),
                   findings_.thread_at(missed->thread, first_lane(missed->thread.lanes), AccessKind::store),
                   findings_.locate(ptx::Space::shared, address.offset),
                   {},
                   {},
                   threads.block == missed->thread.block ? RaceScope::block : RaceScope::grid});
  }

  void on_async_commit(const Threads& threads, Engine engine) override {
    enter(threads).signals.commit_copies(threads, engine);
  }
  void on_async_wait(const Threads& threads, Engine engine, uint32_t left) override {
    enter(threads).signals.wait_for_copies(threads, engine, left);
  }

 private:
  struct BlockState {
    explicit BlockState(RaceDetector& detector)
        : order(detector.block_threads_, detector.now_, detector.budget_),
          signals(order, detector.grid_signals_, detector.now_, detector.budget_) {}

    BlockOrder order;
    Signals signals;
    SharedShadow shared;
  };

  AccessTime tick() {
    if (now_ == UINT32_MAX) throw DryRunBudget::Stop{};
    return ++now_;
  }

  BlockState& enter(const Threads& threads) {
    BlockState& block = blocks_[threads.block];
    block.order.resume(threads.warp, threads.lanes);
    return block;
  }

  static void begin_phase(BlockState& block) {
    block.shared.region.log.clear();
    block.shared.region.is_written = block.shared.outlasts_barriers;
  }

  Findings& findings_;
  DryRunBudget& budget_;
  uint32_t block_threads_;
  bool has_clusters_;
  bool is_in_parts_;
  AccessTime now_ = 0;
  std::vector<uint64_t> block_numbers_;
  GridSignals grid_signals_;
  ShadowMemory shadow_;
  RunningBlocks<BlockState> blocks_;
};

}  // namespace

std::unique_ptr<Observer> RaceCheck::begin_dry_run(const CheckedLaunch& launch) {
  return std::make_unique<RaceDetector>(launch);
}

}  // namespace wg::sim
