// A launch whose branches and addresses do not depend on data counts the same whenever it has the same shape and
// deciding inputs. So only the first is counted. The others are executed, by workers that keep their registers and
// their unrolled blocks from one to the next.
#pragma once

#include "sim/launch.h"

namespace wg::sim {

struct Program;

// For one thread at a time. The kernel must outlive it.
class RepeatedLaunch {
 public:
  // Null unless the result of this launch, which has just ended, can stand for later ones.
  static std::unique_ptr<RepeatedLaunch> after(const Kernel& kernel, const LaunchConfig& config,
                                               std::shared_ptr<const LaunchResult> result);
  RepeatedLaunch(const Kernel& kernel, const Program& program, uint32_t device,
                 std::shared_ptr<const LaunchResult> result);
  ~RepeatedLaunch();

  const LaunchResult& counted() const { return *counted_; }
  // Whether the allocations that it used are as they were.
  bool still_holds() const;

  // As `launch`, while it still holds and the caller has a lease on the memory. The deciding inputs, the shape and
  // the GPU must be the same. Unless it gives the first launch's result, it stopped early and is of no further use.
  std::shared_ptr<const LaunchResult> run(const LaunchConfig& config);

  size_t bytes() const;
  void release_workers();

 private:
  struct Workers;

  bool have_constants_changed() const;
  void note_constants();

  const Kernel& kernel_;
  const Program& program_;
  const uint32_t device_;
  const std::shared_ptr<const LaunchResult> counted_;
  size_t counted_bytes_;
  std::vector<std::byte> constants_;  // As the last launch found them.
  std::unique_ptr<Workers> workers_;
};

}  // namespace wg::sim
