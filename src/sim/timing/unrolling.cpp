#include "sim/timing/unrolling.h"

#include <algorithm>
#include <map>
#include <set>

#include "sim/decode/compile.h"
#include "sim/ops/load_store.h"
#include "sim/timing/expansion.h"

namespace wg::sim {
namespace {

constexpr uint32_t widest_access = 16;
// ptxas unrolls a loop whole up to about so many instructions, or far fewer if it loads from beyond shared memory.
constexpr uint64_t most_unrolled_instructions = 4096;
constexpr uint64_t most_unrolled_with_loads = 400;
// Otherwise it unrolls a body of up to so many in part.
constexpr float longest_unrolled_body = 40;
constexpr uint64_t passes_of_partial_unrolling = 4;
constexpr uint64_t most_passes_together = 8;

// A value that grows by the same amount in each pass. Arithmetic wraps, as the GPU's does.
struct Progression {
  uint64_t step = 0;
  std::optional<uint64_t> first;
  bool differs_by_lane = false;  // Within a half-warp.
};

class CountedLoop {
 public:
  CountedLoop(const Dataflow& flow, const Dataflow::Loop& loop) : flow_(flow), loop_(loop) {
    for (uint32_t site = loop.begin; site < loop.end; ++site) find_counter(site);
    for (uint32_t site = loop.begin; site < loop.end; ++site) follow(site);
  }

  bool is_counted() const { return is_counted_; }
  std::optional<uint64_t> passes() const { return passes_; }
  // The sites that advance its counters, and those that only compute from them.
  const std::vector<uint32_t>& updates() const { return updates_; }
  const std::vector<uint32_t>& counting() const { return counting_; }
  // Of each shared load.
  const std::map<uint32_t, Progression>& addresses() const { return addresses_; }

 private:
  // A register that is set before the loop, and once in it, to itself plus a constant.
  void find_counter(uint32_t site) {
    const ptx::Instruction& update = flow_.at(site);
    const ptx::Operand* counter = output_of(update);
    if (counter == nullptr || counter->kind != ptx::Operand::Kind::reg || update.guard) return;
    const auto writers = flow_.writers_of(counter->index);
    const auto is_inside = [&](uint32_t writer) { return writer >= loop_.begin && writer < loop_.end; };
    if (writers[0] >= loop_.begin || std::ranges::count_if(writers, is_inside) != 1) return;
    const uint32_t sum = update.form.opcode == Opcode::mov ? flow_.writer_of(update.operands.back()) : site;
    if (sum == Dataflow::none) return;
    const ptx::Instruction &addition = flow_.at(sum), &start = flow_.at(writers[0]);
    if (addition.form.opcode != Opcode::add || addition.operands.size() != 3) return;
    const auto step = flow_.constant_in(addition.operands[2]);
    if (!step || addition.operands[1].kind != ptx::Operand::Kind::reg || addition.operands[1].index != counter->index)
      return;
    const auto first = writers.size() == 2 && start.form.opcode == Opcode::mov
                           ? flow_.constant_in(start.operands.back())
                           : std::nullopt;
    values_[counter->index] = {static_cast<uint64_t>(*step), first, !first};
    updates_.push_back(site);
  }

  std::optional<Progression> value_of(const ptx::Operand& operand) const {
    if (operand.kind == ptx::Operand::Kind::reg) {
      if (const auto known = values_.find(operand.index); known != values_.end()) return known->second;
    }
    if (!flow_.is_invariant(operand, loop_)) return std::nullopt;
    return Progression{0, flow_.constant_in(operand), flow_.bits_by_lane(operand) != 0};
  }

  std::optional<Progression> result_of(const ptx::Instruction& instruction) const {
    const auto inputs = inputs_of(instruction);
    if (inputs.empty() || instruction.guard || instruction.form.type.is_float() ||
        instruction.form.source_type.is_float())
      return std::nullopt;
    const auto a = value_of(inputs[0]), b = inputs.size() > 1 ? value_of(inputs[1]) : a;
    if (!a || !b) return std::nullopt;
    const bool are_known = a->first && b->first, by_constant = b->first && b->step == 0;
    const auto first = [&](uint64_t value) { return are_known ? std::optional(value) : std::nullopt; };
    const uint64_t x = a->first.value_or(0), y = b->first.value_or(0);
    switch (instruction.form.opcode) {
      case Opcode::mov:
      case Opcode::cvt: return a;
      case Opcode::add: return {{a->step + b->step, first(x + y)}};
      case Opcode::sub: return {{a->step - b->step, first(x - y)}};
      case Opcode::shl:
        return by_constant && y < 64 ? std::optional(Progression{a->step << y, first(x << y)}) : std::nullopt;
      case Opcode::mul:
        return by_constant && !instruction.form.has(Flag::hi) ? std::optional(Progression{a->step * y, first(x * y)})
                                                              : std::nullopt;
      default: return std::nullopt;
    }
  }

  void follow(uint32_t site) {
    const ptx::Instruction& instruction = flow_.at(site);
    const auto inputs = inputs_of(instruction);
    if (instruction.form.opcode == Opcode::ld && !inputs.empty() && !inputs[0].elements.empty()) {
      const auto address = value_of(inputs[0].elements[0]);
      if (address && instruction.form.space == ptx::Space::shared) addresses_[site] = *address;
    }
    const std::optional<ptx::Operand>& condition = flow_.at(loop_.end - 1).guard;
    if (instruction.form.opcode == Opcode::setp && condition && flow_.writer_of(*condition) == site &&
        inputs.size() == 2)
      return count_passes(site, value_of(inputs[0]), value_of(inputs[1]));
    const ptx::Operand* output = output_of(instruction);
    if (output == nullptr || output->kind != ptx::Operand::Kind::reg) return;
    if (const auto result = result_of(instruction)) {
      const auto differs = [&](const ptx::Operand& input) { return value_of(input).value_or(*result).differs_by_lane; };
      values_[output->index] = {result->step, result->first,
                                flow_.bits_by_lane(*output) != 0 && std::ranges::any_of(inputs, differs)};
      counting_.push_back(site);
    } else {
      values_.erase(output->index);
    }
  }

  void count_passes(uint32_t site, std::optional<Progression> counter, std::optional<Progression> bound) {
    if (!counter || !bound || counter->step == 0 || bound->step != 0) return;
    counting_.push_back(site);
    // With a bound that is not a constant, ptxas needs a counter that cannot wrap around, and not a sum of it.
    const ptx::Instruction& comparison = flow_.at(site);
    const auto is_compared = [&](uint32_t update) {
      const uint32_t compared = comparison.operands[1].index;
      return flow_.at(update).operands[0].index == compared || flow_.at(update).operands[1].index == compared;
    };
    is_counted_ = comparison.form.type.bits == 32 && comparison.form.type.is_signed() &&
                  std::ranges::any_of(updates_, is_compared);
    if (!counter->first || !bound->first) return;
    const int64_t step = static_cast<int32_t>(counter->step),
                  rest = static_cast<int32_t>(*bound->first - *counter->first);
    if (step == 0 || rest / step < 0) return;
    passes_ = rest / step + (rest % step == 0 ? 1 : 2);
  }

  const Dataflow& flow_;
  const Dataflow::Loop& loop_;
  std::map<uint32_t, Progression> values_;
  std::map<uint32_t, Progression> addresses_;
  std::vector<uint32_t> updates_;
  std::vector<uint32_t> counting_;
  bool is_counted_ = false;
  std::optional<uint64_t> passes_;
};

// The parser drops pragmas, so this looks at the text before the loop's first instruction.
bool forbids_unrolling(const Dataflow& flow, const Dataflow::Loop& loop) {
  if (loop.begin == 0) return true;
  const ptx::Instruction* first = &flow.at(loop.begin);
  return std::string_view(first[-1].source.data(), first->source.data()).find("\"nounroll\"") != std::string_view::npos;
}

bool may_change_shared_memory(const ptx::Form& form) {
  if (form.opcode == Opcode::st) return form.space == ptx::Space::shared || form.space == ptx::Space::generic;
  return form.info().purity == ptx::Purity::effects && form.opcode != Opcode::ld && form.opcode != Opcode::bra;
}

// Whether an address comes from what an earlier pass loaded, as along a linked list.
bool follows_pointers(const Dataflow& flow, const Dataflow::Loop& loop, std::span<const MachineCost> costs) {
  std::set<uint32_t> loaded;  // The registers that hold such a value.
  for (const bool is_first_pass : {true, false}) {
    for (uint32_t site = loop.begin; site < loop.end; ++site) {
      bool reads_loaded = false;
      for (const ptx::Operand& input : inputs_of(flow.at(site)))
        for_each_register(input, [&](uint32_t reg) { reads_loaded |= loaded.contains(reg); });
      const ptx::Operand* output = output_of(flow.at(site));
      if (output == nullptr) continue;
      const bool loads = costs[site].wait == Wait::memory;
      if (loads && reads_loaded && !is_first_pass) return true;
      for_each_register(*output, [&](uint32_t reg) {
        if (reads_loaded || (loads && is_first_pass)) {
          loaded.insert(reg);
        } else {
          loaded.erase(reg);
        }
      });
    }
  }
  return false;
}

// No load passes the store of an earlier pass, unless its data cannot change or both step along from one register.
bool may_pass_stores(const Dataflow& flow, const Dataflow::Loop& loop, uint32_t load) {
  const auto base_of = [&](uint32_t site) {
    const auto inputs = inputs_of(flow.at(site));
    return inputs.empty() || inputs[0].elements.empty() ? nullptr : inputs[0].elements.data();
  };
  if (flow.at(load).form.has(Flag::nc) || !reaches_global(flow.at(load).form)) return true;
  const ptx::Operand* base = base_of(load);
  for (uint32_t site = loop.begin; site < loop.end; ++site) {
    if (flow.at(site).form.opcode != Opcode::st || !reaches_global(flow.at(site).form)) continue;
    const ptx::Operand* other = base_of(site);
    if (base == nullptr || other == nullptr || other->index != base->index || flow.is_invariant(*base, loop))
      return false;
  }
  return true;
}

struct MovingLoad {
  uint64_t stride;
  uint64_t passes;
  bool is_by_half_warps;
};

// `updates` are left out, so that what is known of an address is that of the loop's first pass.
void merge_passes(const ir::Function& kernel, std::span<const ir::Segment> segments, uint32_t first_site,
                  const std::map<uint32_t, MovingLoad>& loads, const std::vector<bool>& updates,
                  std::span<MachineCost> costs) {
  std::vector<ir::Segment> first_passes(segments.begin(), segments.end());
  for (ir::Segment& segment : first_passes) {
    std::erase_if(segment.code, [&](const ir::Instruction& instruction) {
      return instruction.site >= first_site && updates[instruction.site - first_site];
    });
  }
  const std::vector<std::optional<LowBits>> low_bits = find_low_bits(kernel, first_passes);
  for (const ir::Segment& segment : first_passes) {
    for (const ir::Instruction& instruction : segment.code) {
      const auto load = loads.find(instruction.site - first_site);
      if (load == loads.end() || !instruction.is(Opcode::ld) || kernel.program.accesses[instruction.counter].ordered)
        continue;
      const auto mode = std::bit_cast<TransferMode>(instruction.mode);
      const LowBits base = low_bits[instruction.sources.back()].value_or(LowBits{});
      if (mode.element_bytes < 4 || load->second.stride != mode.bytes()) continue;
      for (uint32_t bytes = widest_access; bytes > mode.bytes(); bytes /= 2) {
        const uint32_t passes = bytes / mode.bytes();
        if (1U << base.count < bytes || (base.bits + instruction.immediate) % bytes != 0) continue;
        if (load->second.passes % passes != 0) continue;
        MachineCost& cost = costs[load->first];
        cost.merged_passes = passes;
        cost.merged_bytes = bytes;
        cost.is_by_half_warps = load->second.is_by_half_warps;
        cost.instructions.lsu /= static_cast<float>(passes);
        break;
      }
    }
  }
}

}  // namespace

void unroll_loops(const Dataflow& flow, const ir::Function& kernel, std::span<const ir::Segment> segments,
                  uint32_t first_site, std::span<MachineCost> costs) {
  std::map<uint32_t, MovingLoad> loads;
  std::vector<bool> updates(flow.size());
  for (const Dataflow::Loop& loop : flow.loops()) {
    if (flow.block_of(loop.end - 1) != flow.block_of(loop.begin) || forbids_unrolling(flow, loop)) continue;
    const CountedLoop counted(flow, loop);
    float instructions = 0;
    bool changes_shared_memory = false, loads_from_afar = false;
    for (uint32_t site = loop.begin; site < loop.end; ++site) {
      // A sequence with a branch in it counts as a long one.
      instructions += costs[site].instructions.total() * (costs[site].instructions.other > 1 ? 8.0F : 1.0F);
      loads_from_afar |= costs[site].loaded_words > 0;
      changes_shared_memory |= may_change_shared_memory(flow.at(site).form);
    }
    const uint64_t passes = counted.passes().value_or(UINT32_MAX);
    const bool is_whole =
        passes * (loop.end - loop.begin) <= (loads_from_afar ? most_unrolled_with_loads : most_unrolled_instructions);
    if (!is_whole && (instructions > longest_unrolled_body || (!counted.passes() && !counted.is_counted()))) continue;
    const uint64_t together = std::min(passes, is_whole ? most_passes_together : passes_of_partial_unrolling);
    const bool is_serial = follows_pointers(flow, loop, costs);
    for (uint32_t site = loop.begin; site < loop.end; ++site)
      costs[site].passes_together =
          costs[site].wait == Wait::memory && (is_serial || !may_pass_stores(flow, loop, site)) ? 1 : together;
    for (const uint32_t site : counted.counting()) {
      costs[site].instructions = {.alu =
                                      is_whole ? 0 : costs[site].instructions.total() / static_cast<float>(together)};
      costs[site].chain = 0;
    }
    costs[loop.end - 1].instructions.other = is_whole ? 0 : 1 / static_cast<float>(together);
    if (changes_shared_memory || !counted.passes()) continue;
    for (const uint32_t site : counted.updates()) updates[site] = true;
    for (const auto& [site, address] : counted.addresses()) {
      if (address.step > 0 && address.step < widest_access)
        loads[site] = {address.step, passes, is_whole && !address.differs_by_lane};
    }
  }
  if (!loads.empty()) merge_passes(kernel, segments, first_site, loads, updates, costs);
}

}  // namespace wg::sim
