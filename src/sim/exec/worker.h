// One host thread's share of a launch.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>

#include "sim/count/launch_sums.h"
#include "sim/exec/cluster.h"
#include "sim/exec/deferred_sums.h"
#include "sim/exec/grid.h"
#include "sim/native/usage.h"
#include "sim/texture/texture.h"
#include "sim/unrolled/unroller.h"

namespace wg::sim {

struct BlockFault {
  uint64_t block_number;
  Fault fault;
};

// A copy of a worker's sums, for others to read while it goes on.
struct InterimSums {
  LaunchSums sums;
  uint64_t blocks_finished;
  uint64_t blocks_begun;  // If none has finished.
  bool is_fresh = true;
};

// What its blocks have asked of the device runtime.
struct DeviceRuntimeState {
  std::map<uint64_t, ChildLaunch> prepared;                       // By the address of the buffer for their parameters.
  std::map<std::pair<uint64_t, uint32_t>, uint32_t> last_errors;  // By block and thread.
};

class alignas(64) Worker {
 public:
  explicit Worker(Grid& shared);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // Runs blocks until none is left. `checkpoint` is called every so often, unless it is empty.
  void run(const std::function<void()>& checkpoint);

  // For a launch that repeats the last one.
  void begin_repeat(bool has_other_inputs);
  size_t bytes() const;

  bool has_one_block() const { return running_ == 1 && clusters_[0]->size() == 1; }

  // For that one: how many of the blocks that follow it are the worker's too. It may finish, and take them one by one.
  uint64_t blocks_claimed_next() const {
    const uint64_t end = std::min<uint64_t>(claimed_end_, grid.end_block);
    return grid.sampling || end < claimed_ ? 0 : end - claimed_;
  }
  void take_next_block() { ++claimed_, ++blocks_finished; }

  // A warp has run as far as it could.
  void note_turn(const Warp& warp) {
    if (--turns_to_review_ == 0) review_code(warp);
  }

  // Null if there is none. It lasts until the launch ends.
  const Texture* find_texture(uint64_t handle);

  Grid& grid;
  LaunchSums sums;
  AllocationCache allocations{grid.memory};
  AccessCaches access_caches;
  DeferredSums deferred_sums{grid.program.deferred_word_bytes};
  unrolled::Unroller unroller;
  std::byte* scratch = nullptr;  // For its warps, while it runs.
  std::optional<BlockFault> fault;
  std::map<uint32_t, BlockFault> out_of_bounds;  // By site.
  uint64_t latest_clock_read = 0;                // In cycles.
  uint64_t latest_wake = 0;
  uint64_t blocks_finished = 0;
  uint64_t spared_exchanges = 0;  // Atomic ones that it would have made, had it not had the memory to itself.
  bool is_unrepeatable = false;
  std::map<uint64_t, std::shared_ptr<const Texture>> textures;  // By handle.
  DeviceRuntimeState device_runtime;
  std::optional<InterimSums> interim;
  std::array<std::byte, 2048> local_margin{};  // Reads out of bounds see its first half; writes go to the second.

 private:
  bool start_cluster();
  void report_blocks();
  void pass_checkpoint() const {
    if (*checkpoint_) (*checkpoint_)();
  }
  void review_code(const Warp& example);
  void settle();
  void share_sums();
  void answer_interim(uint64_t& answered);
  bool advance(Cluster& cluster);
  bool advance_all();
  void wait_for_others();
  void set_advancing(bool advancing);
  void record(uint64_t block_number, Fault raised);

  const std::function<void()>* checkpoint_ = nullptr;
  uint64_t claimed_ = 0;
  uint64_t claimed_end_ = 0;
  uint64_t blocks_reported_ = 0;
  uint64_t blocks_per_report_ = 1;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  uint64_t interims_answered_ = 0;
  uint64_t interims_answered_in_part_ = 0;
  uint32_t turns_to_review_ = 1;
  uint32_t turns_between_reviews_ = 1;
  native::Usage reviewed_;
  bool advancing_ = false;
  std::vector<std::unique_ptr<Cluster>> clusters_;  // The first `running_` are unfinished.
  size_t running_ = 0;
};

}  // namespace wg::sim
