// Gives a kernel's events to several observers, in the order in which they were added.
#pragma once

#include <memory>
#include <vector>

#include "sim/dry_run.h"

namespace wg::sim {

class ObserverList final : public Observer {
 public:
  void add(std::shared_ptr<Observer> observer) {
    if (observer) observers_.push_back(std::move(observer));
  }

  void on_block_begin(uint64_t block, std::span<const SharedVariable> variables) override {
    tell(&Observer::on_block_begin, block, variables);
  }
  void on_block_end(uint64_t block) override { tell(&Observer::on_block_end, block); }
  void on_part_end() override { tell(&Observer::on_part_end); }
  void absorb(Observer& other) override {
    const auto& theirs = static_cast<ObserverList&>(other).observers_;
    // A check may have given up between the starts of two threads.
    if (theirs.size() != observers_.size()) throw DryRunBudget::Stop{};
    for (size_t i = 0; i < observers_.size(); ++i) observers_[i]->absorb(*theirs[i]);
  }
  void on_last_instruction(const Threads& threads) override { tell(&Observer::on_last_instruction, threads); }
  void on_exit(const Threads& threads) override { tell(&Observer::on_exit, threads); }
  void on_call(const Threads& threads, uint32_t frame, uint32_t variables, uint32_t end) override {
    tell(&Observer::on_call, threads, frame, variables, end);
  }
  void on_operation(const Operation& operation) override { tell(&Observer::on_operation, operation); }
  void on_access(const Access& access) override { tell(&Observer::on_access, access); }
  void on_fence(const Threads& threads) override { tell(&Observer::on_fence, threads); }
  void on_barrier_arrive(const Threads& threads, BarrierUse use) override {
    tell(&Observer::on_barrier_arrive, threads, use);
  }
  void on_barrier_release(uint64_t block, uint32_t id) override { tell(&Observer::on_barrier_release, block, id); }
  void on_warp_barrier(const Threads& threads, Mask members) override {
    tell(&Observer::on_warp_barrier, threads, members);
  }
  void on_shuffle(const Threads& threads, const PerLane<Mask>& members, const PerLane<uint32_t>& sources) override {
    tell(&Observer::on_shuffle, threads, members, sources);
  }
  void on_mbarrier(const Threads& thread, MbarrierAction action, SharedAddress address, bool completed) override {
    tell(&Observer::on_mbarrier, thread, action, address, completed);
  }
  void on_async_commit(const Threads& threads, Engine engine) override {
    tell(&Observer::on_async_commit, threads, engine);
  }
  void on_async_wait(const Threads& threads, Engine engine, uint32_t groups_left_pending) override {
    tell(&Observer::on_async_wait, threads, engine, groups_left_pending);
  }

 private:
  void tell(auto event, const auto&... arguments) const {
    for (const auto& observer : observers_) (*observer.*event)(arguments...);
  }

  std::vector<std::shared_ptr<Observer>> observers_;
};

}  // namespace wg::sim
