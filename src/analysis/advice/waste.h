// What the rules about memory accesses share: finding where work exceeds the ideal, and whether fixing it would pay.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/advice/gain.h"
#include "gpu/constants.h"
#include "metrics/accesses.h"

namespace wg::analysis {

using metrics::Operation;
using metrics::Space;

inline constexpr Operation loads_and_stores[] = {Operation::load, Operation::store};

inline std::string_view noun_for(Operation operation) { return operation == Operation::load ? "load" : "store"; }

struct Work {
  double requests = 0;
  double actual = 0;
  double ideal = 0;
  report::Origin origin = report::Origin::measured;

  double excess() const { return actual - ideal; }
  Work& operator+=(const Work& other);
};

// Hardware that the waste keeps busy, and its other work, counted in the same sectors or wavefronts.
struct AffectedUnit {
  Hardware hardware;
  double other_work = 0;
  double least_remaining = 0;  // The share of its load that it keeps in any case.
  double ideal_weight = 1;     // What a sector that is needed costs it, against one that is wasted.
};

struct WasteModel {
  Space space;
  std::optional<Work> (*work_in)(const report::Metrics& metrics, const metrics::AccessMetrics& names);
  bool (*is_wasteful)(const Work& work);
  std::vector<AffectedUnit> affected_units;
};

struct FoundWaste {
  Advice advice;        // With its places, its origin and its message, but no fix.
  Operation operation;  // At the worst place.
  Gain gain;            // From fixing all of them.
};

// All the places that waste, as one piece of advice: fixing one alone gains little while the others keep the unit
// busy. Nothing if that would gain little, unless gains are ignored. `describe` gives the message for the worst.
std::optional<FoundWaste> find_waste(const RuleInput& input, const WasteModel& model,
                                     std::string (*describe)(Operation operation, const Work& work));

// Whether the counts are fine enough to show such waste. A launch's totals can hide one bad access among good ones,
// unless they have next to no excess.
bool can_rule_out_waste(const RuleInput& input, const WasteModel& model);

// Of loads and stores together: sectors, or for shared memory wavefronts.
double transactions_in(const report::Metrics& metrics, Space space);

// One wavefront moves a line at most.
inline constexpr double sectors_per_wavefront = gpu::line_sectors;

}  // namespace wg::analysis
