// The pieces that text output is made of.
#pragma once

#include <string>
#include <vector>

#include "analysis/callers.h"
#include "analysis/causes/diagnosis.h"
#include "analysis/kernel_profile.h"
#include "analysis/sections.h"
#include "output/kernel_labels.h"
#include "output/page.h"
#include "output/selection.h"

namespace wg::output {

// text_causes.cpp. A bug's lines are quoted from `report`.
void write_cause(Page& page, const analysis::Cause& cause, const report::Report* report = nullptr);
// Of many bugs, most get only a row.
void write_causes(Page& page, const analysis::Diagnosis& diagnosis, const Selection& selection,
                  const std::string& show_command);

// text_kernels.cpp. Returns the kernel that is most worth a closer look.
const report::Kernel& write_kernels(Page& page, const analysis::Diagnosis& diagnosis, const Selection& selection);
// With * if some of it was measured under replay.
std::string total_time_text(const report::LaunchTotals& totals);

// text_detail.cpp
void write_kernel_detail(Page& page, const report::Report& report, const Selection& selection, bool has_causes);

// text_callers.cpp
void write_call_stack(Page& page, const report::Report& report, const report::Launch& launch, bool everything);

// text_source.cpp
void write_opcodes(Page& page, std::vector<analysis::OpcodeCount> mix, bool everything);
void write_source(Page& page, const report::Report& report, const std::vector<report::Site>& sites, bool everything);

// text_timeline.cpp: time by API call, copy, NVTX range and unified-memory event, and peak memory.
void write_timeline(Page& page, const report::Report& report, const Selection& selection);

// text_ranks.cpp: how evenly the runs of a joined report share the work. Nothing for a single run.
void write_ranks(Page& page, const report::Report& report, const Selection& selection);

// text_advice.cpp
void write_advice(Page& page, const report::Report& report, const std::vector<analysis::Finding>& findings,
                  const KernelLabels& labels);
// Without the space around it; empty if the report lacks it.
std::string source_text(const report::Report& report, const report::Place& place);

}  // namespace wg::output
