#include "analysis/advice/shared_layout.h"

#include <algorithm>

#include "analysis/advice/waste.h"
#include "analysis/instructions.h"
#include "analysis/wording.h"
#include "base/text.h"

namespace wg::analysis {
namespace {

constexpr double most_static_shared_bytes = 48 << 10;

// The facts about one array, which the simulator leaves with its worst instruction.
class ProbedArray {
 public:
  ProbedArray(const RuleInput& input, const report::Site& site) : input_(&input), site_(&site) {}

  double conflicts() const { return fact(metrics::array_conflicts); }

  // Empty if no layout helps. `added_bytes` has what the paddings of other arrays take.
  std::string fix(Framework framework, double& added_bytes) const {
    const auto padded = number_in(site_->metrics, metrics::array_padding_wavefronts);
    const auto swizzled = number_in(site_->metrics, metrics::array_swizzle_wavefronts);
    const double growth =
        padded ? fact(metrics::array_bytes) / fact(metrics::array_padding_period) * fact(metrics::array_padding_bytes)
               : 0;
    const auto blocks = padded ? blocks_with(added_bytes + growth) : 0;
    // A padding is the easier to write, so it wins unless it does worse or costs a block.
    if (blocks > 0 && (!swizzled || (*padded <= 1.1 * *swizzled && blocks == blocks_with(0)))) {
      added_bytes += growth;
      return padding_text(framework) + effect_text(*padded);
    }
    return swizzled ? swizzle_text(framework) + effect_text(*swizzled) : "";
  }

 private:
  double fact(std::string_view metric) const { return count_in(site_->metrics, metric); }
  uint64_t whole(std::string_view metric) const { return static_cast<uint64_t>(std::clamp(fact(metric), 1.0, 1e9)); }

  // The instruction that takes its address. Null for dynamic shared memory.
  const report::Site* naming() const {
    const auto found = std::ranges::find_if(input_->sites, [&](const report::Site& site) {
      return number_in(site.metrics, metrics::array_named_at) == site_->position + 1.0 &&
             site.function == site_->function;
    });
    return found == input_->sites.end() ? nullptr : &*found;
  }

  std::string name() const {
    if (const report::Site* site = naming(); site != nullptr && !site->instruction.empty())
      return variable_name(site->instruction.substr(site->instruction.rfind(' ') + 1));
    const std::string array = format("the shared array of {}", counted(whole(metrics::array_bytes), "byte"));
    return site_->place.line == 0 ? array : format("{} at line {}", array, site_->place.line);
  }

  // How many blocks an SM holds with so much more shared memory.
  uint32_t blocks_with(double more_bytes) const {
    report::Launch launch = input_->launch;
    const bool is_static = naming() != nullptr || launch.dynamic_shared_bytes.value_or(0) == 0;
    auto& bytes = is_static ? launch.static_shared_bytes : launch.dynamic_shared_bytes;
    bytes = bytes.value_or(0) + static_cast<int64_t>(std::clamp(more_bytes, 0.0, 1e9));
    if (is_static && *bytes > most_static_shared_bytes) return 0;
    const auto occupancy = occupancy_of(launch);
    return occupancy ? occupancy->blocks : 0;
  }

  std::string padding_text(Framework framework) const {
    const uint64_t period = whole(metrics::array_padding_period), bytes = whole(metrics::array_padding_bytes);
    const uint64_t alignment = whole(metrics::array_alignment);
    return format(
        "Pad {} with {} bytes after every {}: make rows of that length {} bytes, or keep byte i at i + i {} {} * {}.{}",
        name(), bytes, period, period + bytes, framework == Framework::none ? "/" : "//", period, bytes,
        alignment > gpu::bank_bytes ? format(" Its accesses must stay aligned to {} bytes.", alignment) : "");
  }

  std::string swizzle_text(Framework framework) const {
    const uint64_t unit = whole(metrics::array_swizzle_unit);
    return format("Swizzle {}: count it in pieces of {} bytes, and keep piece i at i ^ (i {} {} % {}).", name(), unit,
                  framework == Framework::none ? "/" : "//", whole(metrics::array_swizzle_period) / unit,
                  whole(metrics::array_swizzle_rows));
  }

  std::string effect_text(double wavefronts) const {
    const double removed = (fact(metrics::array_wavefronts) - wavefronts) / conflicts();
    return removed >= 0.995
               ? " On one block's addresses, no conflict is left."
               : format(" On one block's addresses, that removed {:.0f} % of the conflicts.", 100 * removed);
  }

  const RuleInput* input_;
  const report::Site* site_;
};

// Without the addresses, nobody knows whether the threads meet across rows or within one.
std::string untried_fix(const RuleInput& input) {
  uint32_t widest = 0;
  for (const report::Site& site : input.sites) {
    if (transactions_in(site.metrics, Space::shared) > 0) widest = std::max(widest, access_bytes_of(site.instruction));
  }
  return format(
      "If a warp's threads use different rows, lengthen the rows by {}, which keeps accesses aligned. If they stride "
      "along one row, let neighbouring threads use neighbouring words.",
      widest == 0 ? "the size of the widest access, such as 16 bytes for float4"
                  : counted(std::max<uint32_t>(widest, gpu::bank_bytes), "byte"));
}

}  // namespace

std::string layout_fix(const RuleInput& input, Framework framework) {
  std::vector<ProbedArray> arrays;
  for (const report::Site& site : input.sites) {
    if (count_in(site.metrics, metrics::array_conflicts) > 0) arrays.emplace_back(input, site);
  }
  if (arrays.empty()) return untried_fix(input);
  std::ranges::stable_sort(arrays, std::greater(), &ProbedArray::conflicts);
  std::vector<std::string> fixes;
  double added_bytes = 0;
  for (const ProbedArray& array : arrays) {
    if (std::string fix = array.fix(framework, added_bytes); !fix.empty()) fixes.push_back(std::move(fix));
  }
  if (!fixes.empty()) return base::joined(fixes, " ");
  return "No padding or swizzle helped on one block's addresses. Let neighbouring threads use neighbouring words; for "
         "a "
         "small table that is indexed by data, keep a copy in each bank.";
}

}  // namespace wg::analysis
