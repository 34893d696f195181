// A launch's figures, grouped as people read them. Every output that shows detail starts from these.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/launch_profile.h"

namespace wg::analysis {

struct Figure {
  const metrics::MetricInfo* metric;
  report::Value value;
};

struct Section {
  std::string_view id;
  std::string_view title;
  std::string summary;  // What the figures come to, in a sentence or two. May be empty.
  std::vector<Figure> figures;
};

// Those of which anything is known.
std::vector<Section> sections_of(const LaunchProfile& profile);

// How often the instructions with one opcode ran, as in "ld.global" or "FFMA".
struct OpcodeCount {
  std::string opcode;
  report::Value warp_instructions;
};

// The most frequent first. A launch's own counts by opcode, which Nsight Compute gives, go before its instructions'.
std::vector<OpcodeCount> instruction_mix(const std::vector<report::Site>& sites, const report::Metrics& metrics);

}  // namespace wg::analysis
