#include "sim/timing/machine_code.h"

#include <algorithm>
#include <cmath>

#include "sim/timing/expansion.h"
#include "sim/timing/fusion.h"
#include "sim/timing/narrowing.h"
#include "sim/timing/unrolling.h"

namespace wg::sim {
namespace {

// ptxas guards the instructions of an `if` this short with its predicate, and needs no branch.
constexpr float most_predicated_instructions = 12;
constexpr float most_speculated_instructions = 4;
constexpr float instructions_of_nested_if = 3;
// Lanes that may part are told where to meet again, unless an earlier branch has told them.
constexpr float instructions_to_meet = 1.3F;

// What an instruction counts for in such an `if`.
float length_in_if(const ptx::Instruction& instruction, const MachineCost& cost) {
  const ptx::Form& form = instruction.form;
  if (form.opcode == Opcode::bra && !instruction.guard) return 1;
  const bool branches = cost.instructions.other >= 1 && cost.wait != Wait::on_chip;
  if (branches || form.info().family == ptx::Family::atomic || form.opcode == Opcode::shfl) return INFINITY;
  return form.opcode == Opcode::bra ? instructions_of_nested_if : std::max(cost.instructions.total(), 0.25F);
}

// As in `a && b`: the sites only work out a second reason to go to the same place, and all threads may as well do so.
bool is_further_condition(const Dataflow& flow, std::span<const MachineCost> costs, uint32_t begin, uint32_t end) {
  if (begin == end || flow.at(end - 1).form.opcode != Opcode::bra || !flow.at(end - 1).guard) return false;
  float length = 0;
  for (uint32_t site = begin; site + 1 < end; ++site)
    length += costs[site].wait <= Wait::arithmetic ? length_in_if(flow.at(site), costs[site]) : INFINITY;
  return length <= most_speculated_instructions;
}

void predicate_short_ifs(const Dataflow& flow, std::span<const ptx::BasicBlock> blocks, uint32_t first_site,
                         std::span<MachineCost> costs) {
  std::vector<uint32_t> starts{0};
  for (const ptx::BasicBlock& block : blocks) starts.push_back(starts.back() + block.end - block.begin);
  // Inner ones come first.
  for (uint32_t number = blocks.size(); number-- > 0;) {
    const ptx::BasicBlock& block = blocks[number];
    const uint32_t next = starts[number + 1];
    if (block.begin == block.end || flow.at(next - 1).form.opcode != Opcode::bra || block.targets.empty()) continue;
    if (std::min(block.targets[0], block.next.value_or(UINT32_MAX)) <= number) continue;
    const uint32_t end = starts[std::max(block.targets[0], block.next.value_or(0))];
    const std::optional<ptx::Operand>& guard = flow.at(next - 1).guard;
    MachineCost& branch = costs[next - 1];
    const auto remove_branch_over = [&](uint32_t last, bool speculates) {
      branch.instructions.other = 0;
      branch.wait = Wait::nothing;
      for (MachineCost& cost : costs.subspan(next, guard ? last - next : 0)) {
        cost.guarded_at = first_site + next - 1;
        cost.is_speculated = speculates;
      }
    };
    if (guard && blocks[number + 1].targets == block.targets &&
        is_further_condition(flow, costs, next, starts[number + 2])) {
      remove_branch_over(starts[number + 2], true);
      continue;
    }
    // A branch to the end becomes one guarded exit.
    if (guard && end < flow.size() && flow.at(end).form.opcode == Opcode::ret && !flow.at(end).guard) continue;
    float skipped = 0;
    for (uint32_t site = next; site < end && skipped <= most_predicated_instructions; ++site)
      skipped += length_in_if(flow.at(site), costs[site]);
    if (skipped <= most_predicated_instructions) {
      remove_branch_over(end, false);
    } else if (guard && !flow.is_uniform(*guard)) {
      branch.instructions.other += instructions_to_meet;
    }
  }
}

// ptxas moves an instruction up to where its operands are ready, but not past a branch or a barrier, and a load not
// above a store that it might read.
class Dependencies {
 public:
  Dependencies(const Dataflow& flow, size_t registers, uint32_t first_site)
      : flow_(flow), first_site_(first_site), writers_(registers) {}

  void note(uint32_t site, MachineCost& cost) {
    const ptx::Instruction& instruction = flow_.at(site);
    const auto read = [&](uint32_t reg) {
      const std::span<const uint32_t> writers = writers_[reg];
      const bool is_alone = !writers.empty() && always_precedes(writers.back(), site);
      for (const uint32_t writer : writers.last(is_alone ? 1 : std::min(writers.size(), most_joined_paths)))
        cost.sources.push_back(first_site_ + writer);
    };
    if (instruction.guard) for_each_register(*instruction.guard, read);
    for (const ptx::Operand& input : inputs_of(instruction)) for_each_register(input, read);
    if (const ptx::Operand* output = output_of(instruction)) {
      for_each_register(*output, [&](uint32_t reg) {
        writers_[reg].push_back(site);
        const Dataflow::Loop* loop = flow_.loop_around(site);
        cost.is_carried |= loop != nullptr && flow_.writers_of(reg).front() < loop->begin;
      });
    }
    if (instruction.form.info().latency == ptx::Latency::memory && instruction.form.space != ptx::Space::param)
      order_access(site, cost);
  }

 private:
  // Where paths join, a register may hold what any of them wrote.
  static constexpr size_t most_joined_paths = 4;

  bool always_precedes(uint32_t writer, uint32_t reader) const {
    return flow_.block_of(writer) == flow_.block_of(reader) && !flow_.at(writer).guard;
  }

  // Two accesses from one register, at different offsets, cannot overlap.
  bool are_apart(uint32_t one, uint32_t other) const {
    const auto a = inputs_of(flow_.at(one)), b = inputs_of(flow_.at(other));
    return !a.empty() && !b.empty() && !a[0].elements.empty() && !b[0].elements.empty() &&
           a[0].elements[0].index == b[0].elements[0].index && a[0].offset != b[0].offset;
  }

  void order_access(uint32_t site, MachineCost& cost) {
    const Form& form = flow_.at(site).form;
    const ptx::Space space = form.space == ptx::Space::generic ? ptx::Space::global : form.space;
    const auto store = last_stores_.find(space);
    if (store != last_stores_.end() && !form.has(Flag::nc) &&
        !(form.opcode == Opcode::ld && are_apart(site, store->second)))
      cost.after = first_site_ + store->second;
    if (form.opcode != Opcode::ld && form.opcode != Opcode::wmma) last_stores_[space] = site;
  }

  const Dataflow& flow_;
  uint32_t first_site_;
  std::vector<std::vector<uint32_t>> writers_;  // Of each register, so far.
  std::map<ptx::Space, uint32_t> last_stores_;
};

void mark_loops(const Dataflow& flow, uint32_t first_site, std::span<MachineCost> costs) {
  for (const Dataflow::Loop& loop : flow.loops()) {
    LoopStart start;
    if (loop.entered_from != Dataflow::none) start.entered_from = first_site + loop.entered_from;
    for (MachineCost& cost : costs.subspan(loop.begin, loop.end - loop.begin)) {
      ++cost.loops;
      start.has_barrier |= cost.wait == Wait::barrier;
    }
    MachineCost& first = costs[loop.begin];
    first.loops_begun.insert(first.loops_begun.begin(), start);
    first.starts_block = true;
  }
}

}  // namespace

void estimate_machine_code(ir::Function& kernel, const ptx::Body& body, std::span<const ptx::BasicBlock> blocks,
                           std::span<const ir::Segment> segments, std::span<SitePlan> sites) {
  if (sites.empty()) return;
  const uint32_t first_site = sites.data() - kernel.program.sites.data();
  const Dataflow flow(body, blocks, first_site == 0);
  std::vector<MachineCost>& costs = kernel.keep(std::vector<MachineCost>());
  costs.reserve(sites.size());
  for (uint32_t site = 0; site < sites.size(); ++site) costs.push_back(expansion_of(flow.at(site), sites[site].cost));
  narrow_integers(flow, costs);
  fuse_instructions(flow, costs);
  predicate_short_ifs(flow, blocks, first_site, costs);
  unroll_loops(flow, kernel, segments, first_site, costs);
  mark_loops(flow, first_site, costs);
  costs[0].starts_block = costs[0].starts_function = true;

  Dependencies dependencies(flow, body.registers.size(), first_site);
  for (uint32_t site = 0; site < sites.size(); ++site) {
    dependencies.note(site, costs[site]);
    costs[site].position = first_site + site;
    sites[site].site.machine = &costs[site];
  }
}

}  // namespace wg::sim
