// Rewrites memory accesses so that their fast paths have less to work out about each request's addresses.
#include <algorithm>
#include <map>

#include "sim/decode/compile.h"
#include "sim/fast/fast_paths.h"
#include "sim/ops/load_store.h"

namespace wg::sim {
namespace {

// Its name with another word for its space, if that has a fast path.
std::optional<std::string> renamed_transfer(const Step& step, ptx::Space space, std::string_view word,
                                            FastPaths level) {
  if ((step.run != run_load && step.run != run_store) || std::bit_cast<TransferMode>(step.mode).space != space)
    return {};
  const size_t form = step.name.find(".v");
  if (form == std::string::npos) return {};
  std::string name = format("{}{}{}", step.name.substr(0, 3), word, step.name.substr(form));
  return find_fast_path(level, name) ? std::optional(std::move(name)) : std::nullopt;
}

std::vector<bool> find_invariants(const Draft& draft, const std::vector<Step>& hoisted, bool uniform) {
  std::vector<bool> found(draft.values.size());
  for (Value value = 0; value < found.size(); ++value) found[value] = draft.values[value].constant.has_value();
  for (const Step& step : hoisted) {
    const bool alike =
        !step.name.starts_with('%') && std::ranges::all_of(step.sources, [&](Value source) { return found[source]; });
    for (const Value value : step.results) found[value] = alike || !uniform;
  }
  return found;
}

std::vector<uint32_t> count_readers(const Draft& draft) {
  std::vector<uint32_t> readers(draft.values.size());
  for (const Segment& segment : draft.segments) {
    for (const Step& step : segment.steps) {
      for (const Value value : step.sources) ++readers[value];
    }
  }
  return readers;
}

// array[index], where all lanes have one array: the access takes those two, and its address is seldom needed.
class IndexFolder {
 public:
  IndexFolder(Draft& draft, const std::vector<Step>& hoisted, FastPaths level)
      : draft_(draft),
        level_(level),
        scratch_(draft.new_value(Width::wide)),
        uniform_(find_invariants(draft, hoisted, true)),
        readers_(count_readers(draft)) {}

  void fold_in(std::vector<Step>& steps) {
    writers_.clear();
    for (Step& step : steps) {
      if (const auto name = renamed_transfer(step, ptx::Space::global, "indexed", level_)) fold(step, *name);
      for (const Value value : step.results) writers_[value] = &step;
    }
  }

 private:
  // The step of this segment that set the value, if its sources have not changed since.
  const Step* source_of(Value value) const {
    const auto found = writers_.find(value);
    if (found == writers_.end()) return nullptr;
    const auto changed = [&](Value source) {
      return writers_.contains(source) && writers_.at(source) >= found->second;
    };
    return std::ranges::any_of(found->second->sources, changed) ? nullptr : found->second;
  }

  void fold(Step& access, const std::string& name) {
    constexpr uint32_t most_readers = 2;  // Each works the address out again if the indices are not consecutive.
    const Step* sum = source_of(access.sources.back());
    if (!sum || sum->name != "add.s64" || readers_[access.sources.back()] > most_readers) return;
    const size_t array = uniform_[sum->sources[0]] ? 0 : 1;
    const Step* product = source_of(sum->sources[1 - array]);
    auto mode = std::bit_cast<TransferMode>(access.mode);
    if (!uniform_[sum->sources[array]] || !product || !product->name.starts_with("mul.wide.") ||
        !product->name.ends_with("32"))
      return;
    const ValueInfo& scale = draft_.values[product->sources[1]];
    if (scale.constant != mode.bytes() || scale.in_dynamic_shared) return;
    mode.is_signed = product->name.ends_with("s32");
    access.mode = std::bit_cast<uint16_t>(mode);
    access.name = name;
    access.sources.back() = scratch_;
    access.sources.insert(access.sources.end(), {sum->sources[array], product->sources[0]});
  }

  Draft& draft_;
  FastPaths level_;
  Value scratch_;
  std::vector<bool> uniform_;
  std::vector<uint32_t> readers_;
  std::map<Value, const Step*> writers_;
};

// Shared accesses with one base share one look at it: in each segment, or once for all if the base never changes.
void share_shapes(Draft& draft, std::vector<Step>& hoisted, FastPaths level) {
  using Shapes = std::map<std::pair<Value, uint16_t>, Value>;
  const std::vector<bool> invariant = find_invariants(draft, hoisted, false);
  Shapes fixed;
  for (Segment& segment : draft.segments) {
    Shapes passing;
    std::vector<Step> steps;
    for (Step& step : segment.steps) {
      if (const auto name = renamed_transfer(step, ptx::Space::shared, "shaped", level)) {
        const Value base = step.sources.back();
        const auto bytes = static_cast<uint8_t>(std::bit_cast<TransferMode>(step.mode).bytes());
        const auto mode = std::bit_cast<uint16_t>(
            ShapeMode{bytes, bytes > 4 && step.run == run_store ? AccessKind::store : AccessKind::load});
        const auto [shape, is_new] = (invariant[base] ? fixed : passing).try_emplace({base, mode});
        if (is_new) {
          shape->second = draft.new_value(Width::shape);
          const auto counter = static_cast<uint32_t>(draft.program.accesses.size());
          if (!invariant[base]) draft.program.accesses.push_back({.site = UINT32_MAX, .counted = false});
          (invariant[base] ? hoisted : steps)
              .push_back({.results = {shape->second},
                          .sources = {base},
                          .mode = mode,
                          .counter = counter,
                          .name = invariant[base] ? "shape.fixed" : "shape.passing"});
        }
        step.name = *name;
        step.sources.push_back(shape->second);
      }
      for (const Value value : step.results)
        passing.erase(passing.lower_bound({value, 0}), passing.lower_bound({value + 1, 0}));
      steps.push_back(std::move(step));
    }
    segment.steps = std::move(steps);
  }
}

void remove_unread_steps(Draft& draft) {
  std::vector<uint32_t> readers = count_readers(draft);
  for (auto segment = draft.segments.rbegin(); segment != draft.segments.rend(); ++segment) {
    for (auto step = segment->steps.rbegin(); step != segment->steps.rend(); ++step) {
      if (!step->pure || std::ranges::any_of(step->results, [&](Value value) { return readers[value] > 0; })) continue;
      for (const Value value : step->sources) --readers[value];
      step->run = nullptr;
    }
    std::erase_if(segment->steps, [](const Step& step) { return step.run == nullptr; });
  }
}

}  // namespace

void simplify_addresses(Draft& draft, std::vector<Step>& hoisted, FastPaths level) {
  IndexFolder folder(draft, hoisted, level);
  for (Segment& segment : draft.segments) folder.fold_in(segment.steps);
  remove_unread_steps(draft);
  share_shapes(draft, hoisted, level);
}

}  // namespace wg::sim
