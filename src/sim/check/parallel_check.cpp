#include "sim/check/parallel_check.h"

#include <system_error>

#include "platform/loaded_code.h"
#include "sim/check/example_blocks.h"
#include "sim/check/observer_list.h"
#include "sim/exec/worker_pool.h"

namespace wg::sim {
namespace {

constexpr uint64_t work_worth_threads = 200'000;

class ParallelCheck {
 public:
  // With `chosen`, only those blocks.
  ParallelCheck(const LaunchToCheck& launch, DryRunKind kind, std::vector<uint64_t> chosen = {})
      : launch_(launch), kind_(kind), chosen_(std::move(chosen)) {}
  ParallelCheck(const ParallelCheck&) = delete;
  ParallelCheck& operator=(const ParallelCheck&) = delete;
  ~ParallelCheck() {
    is_over_ = true;
    helpers_.clear();
    // The first has absorbed the others, so it must have the last word.
    while (!shares_.empty()) shares_.pop_back();
  }

  std::optional<DryRunResult> run() {
    Share& first = add_share();
    if (is_worth_threads(config_, blocks_)) start_helpers();
    DryRunResult result = run_share(first);
    threads_ = 0;
    for (std::future<DryRunResult>& helper : helpers_) {
      while (helper.wait_for(config_.progress_interval) != std::future_status::ready) must_stop(first);
      const DryRunResult more = helper.get();
      result.blocks_begun += more.blocks_begun;
      result.blocks_finished += more.blocks_finished;
    }
    if (was_stopped_) return result;
    if (is_over_) return std::nullopt;
    for (size_t i = 1; i < shares_.size() && chosen_.empty(); ++i) first.observers.absorb(shares_[i].observers);
    if (!std::ranges::all_of(shares_, &Findings::is_empty, &Share::findings)) return std::nullopt;
    return result;
  }

  // After a run without shared memory that has gone to its end.
  std::vector<uint64_t> examples() const {
    std::vector<uint64_t> blocks;
    if (was_stopped_) return blocks;
    for (const auto& [signature, block] : first_->examples->examples) blocks.push_back(block);
    return blocks;
  }

 private:
  // One host thread's.
  struct Share {
    explicit Share(ParallelCheck& all)
        : budget({}, [&all, this] { return all.must_stop(*this); }), findings(all.launch_.kernel, all.config_) {}

    DryRunBudget budget;
    Findings findings;
    ObserverList observers;
    std::shared_ptr<ExampleBlocks> examples;
  };

  Share& add_share() {
    Share& share = shares_.emplace_back(*this);
    if (first_ == nullptr) first_ = &share;
    for (const auto& check : launch_.checks)
      share.observers.add(check->begin_dry_run({launch_.kernel, config_, share.findings, share.budget, kind_}));
    if (kind_ == DryRunKind::without_shared) share.observers.add(share.examples = std::make_shared<ExampleBlocks>());
    return share;
  }

  void start_helpers() {
    while (shares_.size() < threads_ && next_block_ < blocks_) {
      Share& share = add_share();
      try {
        helpers_.push_back(std::async(std::launch::async, [this, &share] { return run_share(share); }));
      } catch (const std::system_error&) {
        threads_ = 0;  // The process may not have more threads; those that it has will do.
      }
    }
  }

  DryRunResult run_share(Share& share) {
    bool has_run_out = false;
    const auto next = [&] {
      if (&share == first_ && share.budget.spent() > work_worth_threads) start_helpers();
      if (is_over_ || !share.findings.is_empty()) return GridPart{};
      const uint64_t begin = next_block_.fetch_add(part_blocks_);
      has_run_out = begin >= blocks_;
      if (has_run_out || chosen_.empty()) return GridPart{begin, std::min(begin + part_blocks_, blocks_)};
      return GridPart{chosen_[begin], chosen_[begin] + 1};
    };
    const DryRunResult result = dry_run(launch_.kernel, config_, share.observers, share.budget,
                                        {next, share.examples ? &share.examples->signature : nullptr});
    if (!has_run_out) is_over_ = true;
    return result;
  }

  // Only the calling thread asks its caller.
  bool must_stop(const Share& share) {
    if (&share == first_) {
      if (share.budget.spent() > work_worth_threads && !is_over_) start_helpers();
      if (launch_.should_stop && launch_.should_stop()) is_over_ = was_stopped_ = true;
    }
    return is_over_ || !share.findings.is_empty();
  }

  const LaunchToCheck& launch_;
  const LaunchConfig& config_ = launch_.config;
  const DryRunKind kind_;
  const std::vector<uint64_t> chosen_;
  const uint64_t blocks_ = chosen_.empty() ? volume_of(config_.grid) : chosen_.size();
  const uint64_t cluster_size_ = config_.cluster.size();
  const uint64_t part_blocks_ =
      chosen_.empty() ? cluster_size_ * blocks_per_claim(blocks_ / cluster_size_, host_threads_for(config_)) : 1;
  std::atomic<uint64_t> next_block_ = 0;
  std::atomic<bool> is_over_ = false;  // Before its end.
  const Share* first_ = nullptr;

  // These are the calling thread's.
  uint64_t threads_ = platform::are_new_threads_held() ? 1 : host_threads_for(config_);
  bool was_stopped_ = false;
  std::deque<Share> shares_;
  std::vector<std::future<DryRunResult>> helpers_;
};

}  // namespace

std::optional<DryRunResult> check_in_parts(const LaunchToCheck& launch, DryRunKind kind) try {
  ParallelCheck all(launch, kind);
  const std::optional<DryRunResult> result = all.run();
  if (!result || kind != DryRunKind::without_shared) return result;
  std::vector<uint64_t> examples = all.examples();
  if (examples.empty()) return result;
  const uint64_t count = examples.size();
  const auto checked = ParallelCheck(launch, DryRunKind::examples, std::move(examples)).run();
  return checked && checked->blocks_finished == count ? result : checked;
} catch (const DryRunBudget::Stop&) {
  return std::nullopt;
}

}  // namespace wg::sim
