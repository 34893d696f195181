// Other profilers count an instruction's sectors and wavefronts without saying of what kind they are. Advice reads
// them under the names that the same counts have for a whole launch.
#pragma once

#include <optional>
#include <string_view>

#include "import/sink.h"

namespace wg::import {

enum class Space { global, local, shared };

struct Access {
  Space space;
  bool is_load;
  double requests;
  double actual;  // Sectors, or for shared memory wavefronts.
  std::optional<double> ideal;
};

void add_access(Counts& site, const Access& access);

// Adds the names that analysis reads where they follow from others. `site_sums` adds up the launch's instructions.
void complete_totals(Counts& totals, const Counts& site_sums);

}  // namespace wg::import
