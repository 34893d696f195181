// Advice rules. To add one, write its file here, declare it below and list it in advice.cpp.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/model.h"

namespace wg::analysis {

struct Advice {
  std::string id;
  report::Place place;      // Empty without line information.
  std::string instruction;  // Empty if only the launch's totals are known.
  std::string message;
  std::string fix;
  double speedup;         // An upper bound, for the kernel. Always an estimate.
  report::Origin origin;  // Of the counts in the message.

  bool is_located() const { return place.line != 0 || !instruction.empty(); }
};

// What rules see of a launch.
struct Counts {
  const report::Metrics& totals;
  // Its counts for each instruction or, if it has none, those of another launch of the kernel.
  std::span<const report::Site> sites;
  bool sites_are_borrowed;
};

std::vector<Advice> uncoalesced_global(const Counts& counts);
std::vector<Advice> bank_conflicts(const Counts& counts);

// What all the rules say, the largest gain first.
std::vector<Advice> advice_for(const Counts& counts);

}  // namespace wg::analysis
