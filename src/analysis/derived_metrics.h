#pragma once

#include "report/model.h"

namespace wg::analysis {

// Adds the catalogue's metrics that follow from others: those that a source gave in another form, and the roofline. A
// value that is already there stays, and a derived one has the weakest origin among its inputs.
void add_derived_metrics(const report::Launch& launch, report::Metrics& metrics);

}  // namespace wg::analysis
