// As in patience diff: lines that occur once in each version are anchors, and runs of equal lines grow from those.
#include "analysis/source/line_matches.h"

#include <algorithm>
#include <map>

#include "base/containers.h"
#include "base/text.h"

namespace wg::analysis {
namespace {

using LinePair = std::pair<size_t, size_t>;

// The longest row of them that is in order on both sides.
std::vector<LinePair> anchors_between(const std::vector<std::string>& ours, const std::vector<std::string>& theirs) {
  std::map<std::string_view, std::array<std::vector<size_t>, 2>> places;
  for (size_t index = 0; index < ours.size(); ++index) places[ours[index]][0].push_back(index);
  for (size_t index = 0; index < theirs.size(); ++index) places[theirs[index]][1].push_back(index);
  std::vector<LinePair> unique;
  std::vector<size_t> before, tails;
  for (const std::string& line : ours) {
    const auto& [in_ours, in_theirs] = places[line];
    if (in_ours.size() != 1 || in_theirs.size() != 1) continue;
    const auto tail = std::ranges::lower_bound(tails, in_theirs[0], {}, [&](size_t at) { return unique[at].second; });
    before.push_back(tail == tails.begin() ? SIZE_MAX : tail[-1]);
    (tail == tails.end() ? tails.emplace_back() : *tail) = unique.size();
    unique.emplace_back(in_ours[0], in_theirs[0]);
  }
  std::vector<LinePair> anchors;
  for (size_t at = tails.empty() ? SIZE_MAX : tails.back(); at != SIZE_MAX; at = before[at])
    anchors.push_back(unique[at]);
  std::ranges::reverse(anchors);
  return anchors;
}

}  // namespace

std::vector<CommonLines> common_lines(std::span<const std::string> lines, std::span<const std::string> other_lines) {
  const auto ours = base::transformed(lines, base::trimmed), theirs = base::transformed(other_lines, base::trimmed);
  std::vector<LinePair> anchors = anchors_between(ours, theirs);
  anchors.emplace_back(ours.size(), theirs.size());
  std::vector<CommonLines> runs;
  const auto add = [&](size_t our, size_t their) {
    const auto continues = [&](const CommonLines& run) {
      return run.line + run.count == our + 1 && run.other_line + run.count == their + 1;
    };
    if (runs.empty() || !continues(runs.back())) runs.push_back({our + 1, their + 1, 0});
    ++runs.back().count;
  };
  size_t our = 0, their = 0;
  for (const auto& [our_anchor, their_anchor] : anchors) {
    while (our < our_anchor && their < their_anchor && ours[our] == theirs[their]) add(our++, their++);
    size_t back = 0;
    while (back < std::min(our_anchor - our, their_anchor - their) &&
           ours[our_anchor - back - 1] == theirs[their_anchor - back - 1]) {
      ++back;
    }
    for (; back > 0; --back) add(our_anchor - back, their_anchor - back);
    if (our_anchor < ours.size()) add(our_anchor, their_anchor);
    our = our_anchor + 1;
    their = their_anchor + 1;
  }
  return runs;
}

}  // namespace wg::analysis
