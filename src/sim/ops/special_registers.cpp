#include "sim/ops/special_registers.h"

#include "base/containers.h"
#include "sim/exec/worker.h"
#include "sim/ops/lanewise.h"

namespace wg::sim {
namespace {

// About what a warp waits between dependent instructions.
constexpr uint64_t cycles_per_instruction = 4;

struct Thread {
  const Warp& warp;
  uint32_t lane;
  uint32_t axis;

  const LaunchConfig& config() const { return warp.block->grid.config; }
  const ClusterShape& cluster() const { return config().cluster; }

  uint64_t launch_number() const {
    warp.block->worker.is_unrepeatable = true;
    return config().launch_number;
  }
  uint64_t cycles() const {
    warp.block->worker.is_unrepeatable = true;
    uint64_t& latest = warp.block->worker.latest_clock_read;
    latest = std::max(latest, warp.cycles);
    return warp.cycles;
  }
  uint64_t clock() const { return static_cast<uint64_t>(config().start_ns * config().clock_ghz) + cycles(); }
  uint64_t time() const { return config().start_ns + static_cast<uint64_t>(cycles() / config().clock_ghz); }
};

struct SpecialRegister {
  std::string_view name;  // Ends with a dot if .x, .y or .z follows.
  uint64_t (*read)(const Thread&);
  Opcode opcode = Opcode::read_launch;
  Width width = Width::narrow;
};

using u64 = uint64_t;

constexpr SpecialRegister special_registers[] = {
    {"%tid.", nullptr, Opcode::read_tid},
    {"%ntid.", [](const Thread& t) -> u64 { return t.config().block[t.axis]; }},
    {"%ctaid.", [](const Thread& t) -> u64 { return t.warp.block->index[t.axis]; }, Opcode::read_ctaid},
    {"%nctaid.", [](const Thread& t) -> u64 { return t.config().grid[t.axis]; }},
    {"%clusterid.", [](const Thread& t) -> u64 { return t.warp.block->cluster.index[t.axis]; }, Opcode::read_cluster},
    {"%nclusterid.", [](const Thread& t) -> u64 { return t.cluster().count_in(t.config().grid)[t.axis]; }},
    {"%cluster_ctaid.", [](const Thread& t) -> u64 { return index_in(t.cluster().blocks, t.warp.block->rank)[t.axis]; },
     Opcode::read_cluster},
    {"%cluster_nctaid.", [](const Thread& t) -> u64 { return t.cluster().blocks[t.axis]; }},
    {"%cluster_ctarank", [](const Thread& t) -> u64 { return t.warp.block->rank; }, Opcode::read_cluster},
    {"%cluster_nctarank", [](const Thread& t) -> u64 { return t.cluster().size(); }},
    {"%is_explicit_cluster", [](const Thread& t) -> u64 { return t.cluster().is_explicit; }, Opcode::read_launch,
     Width::predicate},
    {"%laneid", [](const Thread& t) -> u64 { return t.lane; }, Opcode::read_lane},
    {"%warpid", [](const Thread& t) -> u64 { return t.warp.index; }, Opcode::read_lane},
    {"%nwarpid", [](const Thread&) -> u64 { return warp_size; }},
    {"%smid", [](const Thread& t) { return t.warp.block->number % t.config().multiprocessors; }, Opcode::read_smid},
    {"%nsmid", [](const Thread& t) -> u64 { return t.config().multiprocessors; }},
    {"%gridid", [](const Thread& t) { return t.launch_number(); }, Opcode::read_launch, Width::wide},
    {"%lanemask_eq", [](const Thread& t) -> u64 { return lane_bit(t.lane); }, Opcode::read_lane},
    {"%lanemask_lt", [](const Thread& t) -> u64 { return lowest_bits(t.lane); }, Opcode::read_lane},
    {"%lanemask_le", [](const Thread& t) -> u64 { return lowest_bits(t.lane + 1); }, Opcode::read_lane},
    {"%lanemask_ge", [](const Thread& t) -> u64 { return ~lowest_bits(t.lane); }, Opcode::read_lane},
    {"%lanemask_gt", [](const Thread& t) -> u64 { return ~lowest_bits(t.lane + 1); }, Opcode::read_lane},
    {"%dynamic_smem_size", [](const Thread& t) -> u64 { return t.config().dynamic_shared_bytes; }},
    {"%total_smem_size", [](const Thread& t) -> u64 { return t.warp.shared_bytes; }},
    {"%envreg0", [](const Thread&) -> u64 { return 0; }},
    {"%envreg1", [](const Thread& t) { return t.warp.block->grid.workspace >> 32; }},
    {"%envreg2", [](const Thread& t) { return t.warp.block->grid.workspace; }},
    {"%clock", [](const Thread& t) { return t.clock(); }, Opcode::read_clock},
    {"%clock_hi", [](const Thread& t) { return t.clock() >> 32; }, Opcode::read_clock},
    {"%clock64", [](const Thread& t) { return t.clock(); }, Opcode::read_clock, Width::wide},
    {"%globaltimer", [](const Thread& t) { return t.time(); }, Opcode::read_clock, Width::wide},
    {"%globaltimer_lo", [](const Thread& t) { return t.time(); }, Opcode::read_clock},
    {"%globaltimer_hi", [](const Thread& t) { return t.time() >> 32; }, Opcode::read_clock},
};

// Cooperative groups keep the barriers and values of tiles of several warps there.
constexpr std::string_view reserved_offset_name = "%reserved_smem_offset_1";

// Never destroyed: a program may launch kernels from its own destructors.
const ptx::Variable& group_scratch() {
  static const auto& variable = *new ptx::Variable{.name = reserved_shared_name, .alignment = 16, .size = 288};
  return variable;
}

// The mode is the axis.
const Op* run_lane_register(const Op* op, Warp& warp) {
  const auto read = op->detail<SpecialRegister>().read;
  for (const uint32_t lane : Lanes(warp.active))
    write_lane<uint32_t>(warp, op->slot[0], lane, read({warp, lane, op->mode}));
  return run_next(op, warp);
}

template <class T>
const Op* run_uniform_register(const Op* op, Warp& warp) {
  fill_lanes<T>(*op, warp, op->slot[0], op->detail<SpecialRegister>().read({warp, 0, op->mode}));
  return run_next(op, warp);
}

const Op* run_predicate_register(const Op* op, Warp& warp) {
  warp.set_predicate(op->slot[0], op->detail<SpecialRegister>().read({warp, 0, 0}) != 0 ? all_lanes : 0);
  return run_next(op, warp);
}

// Counting along spares a division for each lane.
const Op* run_thread_index(const Op* op, Warp& warp) {
  const Shape& size = warp.block->grid.config.block;
  Shape at = warp.block->thread_index(warp, 0);
  uint32_t* row = warp.row<uint32_t>(op->slot[0]);
  for (uint32_t lane = 0; lane < warp_size; ++lane) {
    if (has_lane(warp.active, lane)) row[lane] = op->mode == 0 ? at[0] : op->mode == 1 ? at[1] : at[2];
    if (++at[0] < size[0]) continue;
    at[0] = 0;
    if (++at[1] == size[1]) at[1] = 0, ++at[2];
  }
  return run_next(op, warp);
}

Handler reader_of(const SpecialRegister& special) {
  if (special.opcode == Opcode::read_tid) return run_thread_index;
  if (special.opcode == Opcode::read_lane) return run_lane_register;
  if (special.width == Width::predicate) return run_predicate_register;
  return special.width == Width::wide ? run_uniform_register<uint64_t> : run_uniform_register<uint32_t>;
}

// `name` may end with its axis.
const SpecialRegister* special_register_named(std::string_view name) {
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) name.remove_suffix(1);
  const auto* found = std::ranges::find(special_registers, name, &SpecialRegister::name);
  return found == std::end(special_registers) ? nullptr : found;
}

const Op* run_advance_clock(const Op* op, Warp& warp) {
  warp.cycles += op->immediate;
  return run_next(op, warp);
}

}  // namespace

std::optional<Value> read_special_register(ir::Function& kernel, std::string_view name, std::optional<Value> into) {
  if (name == reserved_offset_name) return kernel.constant(Width::narrow, kernel.shared_offset(group_scratch()));
  const SpecialRegister* special = special_register_named(name);
  if (!special) return std::nullopt;
  if (special->opcode == Opcode::read_clock) {
    // The clock advances at the end of each segment, so the instructions before this one must end theirs.
    kernel.reads_clock = true;
    kernel.bind(kernel.new_label());
  }
  const Value value = into && kernel.values[*into].width == special->width ? *into : kernel.new_value(special->width);
  kernel.add({.form = {special->opcode},
              .run = reader_of(*special),
              .results = {value},
              .immediate = as_immediate(*special),
              .mode = static_cast<uint16_t>(name == special->name ? 0 : name.back() - 'x')});
  return value;
}

bool is_index_register(std::string_view name) {
  const SpecialRegister* special = special_register_named(name);
  return special && (special->opcode == Opcode::read_tid || special->opcode == Opcode::read_ctaid);
}

std::vector<std::string_view> special_register_names() {
  std::vector<std::string_view> names = base::transformed(
      special_registers, [](const SpecialRegister& special) { return special.name.substr(0, special.name.find('.')); });
  names.push_back(reserved_offset_name);
  return names;
}

ir::Instruction advance_clock(uint32_t instructions) {
  return {.run = run_advance_clock, .immediate = instructions * cycles_per_instruction};
}

}  // namespace wg::sim
