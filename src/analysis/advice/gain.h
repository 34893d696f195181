// What a change could gain, from how busy the GPU's units were.
#pragma once

#include <vector>

#include "analysis/advice/advice.h"

namespace wg::analysis {

struct Gain {
  double likely = 1;  // If the kernel then uses its busiest unit as well as it does now. It decides what is said.
  double most = 1;    // If it then saturates that unit. This is the figure that is shown.

  bool is_worthwhile() const;
  // For a change that is known to help by more than the units' loads can show.
  Gain surely() const;
  Gain at_most(double limit) const { return {std::min(likely, limit), std::min(most, limit)}; }
};

// The hardware keeps this share of its work, at best.
struct Relief {
  Hardware hardware;
  double remaining;
};

// The time falls until another unit is the busiest, and by no more than any unit's work does. The first relief that
// fits a unit applies. The less busy the relieved units were, the less of the time they are likely to explain.
Gain gain_with(const RuleInput& input, const std::vector<Relief>& reliefs);

// How busy the hardware was. A grid that leaves SMs idle is judged by those that it uses.
double percent_of(const RuleInput& input, const Hardware& hardware);
double busiest_in_use(const RuleInput& input);

// Whether the launch is long enough to matter, and no unit that was measured was busy. It holds for any in a trace.
bool may_be_waiting(const RuleInput& input);
// Whether it does wait, since enough units were measured.
inline bool is_waiting(const RuleInput& input) { return may_be_waiting(input) && covers_the_gpu(input.totals); }

// The gain from `factor` times as much work in flight, which ends when the busiest unit is saturated.
Gain gain_with_parallelism(const RuleInput& input, double factor);

// The gain from doing the same work with this share of the warps' instructions, by filling their idle lanes.
Gain gain_with_full_warps(const RuleInput& input, double share, bool waits);

// The advice with its gain, if that is enough or gains are ignored.
std::vector<Advice> if_worthwhile(const RuleInput& input, Advice advice, Gain gain);

}  // namespace wg::analysis
