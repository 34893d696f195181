#include "sim/check/undefined_uses.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "sim/check/block_shadow.h"
#include "sim/ops/load_store.h"

namespace wg::sim {
namespace {

using ptx::Space;

constexpr size_t most_gaps_kept = 4096;

uint64_t bits_of_bytes(ByteMask bytes) {
  uint64_t bits = 0;
  for (const uint32_t byte : Lanes(bytes)) bits |= uint64_t{0xff} << 8 * byte;
  return bits;
}

// A byte in which a bit field has been set counts as defined.
UndefinedBytes bytes_of(const UndefinedBits& value, uint32_t size) {
  UndefinedBytes stored{0, value.source};
  for (uint32_t byte = 0; byte < size; ++byte) {
    const uint8_t bits = value.bits >> 8 * byte;
    stored.bytes |= ByteMask{value.source.is_computed ? bits != 0 : bits == 0xff} << byte;
  }
  return stored;
}

uint32_t element_bytes_of(const ir::Instruction& transfer) {
  return std::bit_cast<TransferMode>(transfer.mode).element_bytes;
}

// Whether the lanes store to elements that are larger than what each stores.
bool is_strided(const Access& store) {
  const Mask pairs = store.threads.lanes & store.threads.lanes >> 1;
  if (pairs == 0) return false;
  const uint64_t step = store.address(first_lane(pairs) + 1) - store.address(first_lane(pairs));
  return step != store.bytes && -step != store.bytes;
}

// A struct is copied by several stores, by a loop over its parts, or by lanes that take its words in turn.
bool may_copy_struct(const Access& store, Mask undefined_lanes) {
  constexpr size_t nearby_instructions = 64;
  constexpr uint64_t nearby_bytes = 32;
  const ir::Instruction& own = store.operation->instruction();
  const PtxSite& place = *store.threads.instruction;
  const auto is_beside = [&](const ir::Instruction& other) {
    if (!other.is(Opcode::st) || &other == &own || other.form.space != own.form.space) return false;
    // Without the optimiser, each has its address in a register of its own.
    if (place.line != 0 && store.operation->program().sites[other.site].site.line == place.line) return true;
    return other.sources.back() == own.sources.back() && other.immediate != own.immediate &&
           other.immediate - own.immediate + nearby_bytes <= 2 * nearby_bytes;
  };
  const Mask run = undefined_lanes >> first_lane(undefined_lanes);
  return store.bytes == 1 || (run & (run + 1)) != 0 || is_strided(store) ||
         std::ranges::any_of(store.operation->surroundings(nearby_instructions), is_beside);
}

class UndefinedUses final : public Observer {
 public:
  UndefinedUses(UninitialisedCheck& check, const CheckedLaunch& launch)
      : check_(check), launch_(launch), global_(check.unwritten(), launch.budget) {}

  void on_block_begin(uint64_t block, std::span<const SharedVariable> variables) override {
    for (const auto [name, offset, bytes] : variables) {
      if (name == reserved_shared_name) shared_[block].define(offset, bytes);
    }
  }

  void on_block_end(uint64_t block) override {
    shared_.erase(block);
    blocks_.erase(block);
    current_ = nullptr;
    count_ended(1);
  }

  void absorb(Observer& other) override {
    auto& theirs = static_cast<UndefinedUses&>(other);
    global_.absorb(theirs.global_);
    count_ended(theirs.blocks_ended_);
  }

  void on_barrier_release(uint64_t block, uint32_t /*id*/) override { shadow_of(block).shared.find_defined_prefix(); }

  void on_mbarrier(const Threads& /*thread*/, MbarrierAction action, SharedAddress address,
                   bool /*completed*/) override {
    if (action == MbarrierAction::init && address.offset < INT32_MAX)
      shared_[address.block].define(address.offset, sizeof(uint64_t));
  }

  void on_call(const Threads& threads, uint32_t frame, uint32_t variables, uint32_t /*end*/) override {
    for (const uint32_t lane : Lanes(threads.lanes)) {
      OnChipShadow& local = shadow_of(threads.block).local(threads.warp, lane);
      local.forget_from(variables);
      if (variables > frame) local.define(frame, variables - frame);
    }
  }

  void on_access(const Access& access) override {
    // A call's arguments and results are moved unseen, and count as defined.
    if (access.space == Space::constant || access.space == Space::param ||
        access.threads.instruction->form.space == Space::param) {
      return;
    }
    BlockShadow& block = shadow_of(access.threads.block);
    if (access.kind == AccessKind::store) return on_store(block, access);
    const Mask lanes = block.lanes_with_undefined(access);
    if (access.kind != AccessKind::load) return on_atomic(block, access, lanes);
    copied_lanes_ = 0;
    if (lanes != 0) on_undefined_load(block, access, lanes);
  }

  void on_operation(const Operation& operation) override {
    const Threads threads = operation.threads();
    UndefinedValues& registers = shadow_of(threads.block).registers(threads.warp);
    if (registers.is_empty()) return;
    const ir::Instruction& instruction = operation.instruction();
    const auto require_defined = [&](Value value, ValueUse use) {
      const Slot slot = operation.slot_of(value);
      for (const uint32_t lane : Lanes(registers.lanes_of(slot) & threads.lanes))
        report(registers.at(slot, lane).source, threads, lane, use);
    };
    if (instruction.is(Opcode::branch) || instruction.is(Opcode::guard))
      require_defined(instruction.sources[0], ValueUse::branch);
    if (instruction.is_transfer()) require_defined(instruction.sources.back(), ValueUse::address);
    if (is_atomic(instruction)) require_defined(instruction.sources[0], ValueUse::address);
    // A recursive function's registers are about to get back the values of its caller.
    if (instruction.is(Opcode::ret) && !operation.program().routines[instruction.immediate].saved_registers.empty())
      registers.define_all(threads.lanes);
    registers.follow(operation);
  }

 private:
  static bool is_atomic(const ir::Instruction& instruction) {
    return instruction.is(Opcode::atom) || instruction.is(Opcode::red);
  }

  void count_ended(uint64_t blocks) {
    if ((blocks_ended_ += blocks) == volume_of(launch_.config.grid))
      check_.expect_gaps(launch_.config, global_.gaps_in_sectors(most_gaps_kept));
  }

  BlockShadow& shadow_of(uint64_t block) {
    if (current_ != nullptr && current_number_ == block) return *current_;
    const auto warps = static_cast<uint32_t>((volume_of(launch_.config.block) + warp_size - 1) / warp_size);
    current_number_ = block;
    return *(current_ = &blocks_.try_emplace(block, block, warps, shared_, global_, launch_.budget).first->second);
  }

  // Values from a read that has been reported need not be followed any more.
  UndefinedBytes read(BlockShadow& block, const Access& access, uint32_t lane, ByteMask wanted) const {
    const UndefinedBytes found = block.read(access, lane, wanted);
    // Where the value goes may differ from block to block.
    const bool has_examples = launch_.kind == DryRunKind::without_shared || launch_.kind == DryRunKind::examples;
    if (found.bytes != 0 && has_examples) throw DryRunBudget::Stop{};
    return found.bytes == 0 || reported_.contains(found.source.site) ? UndefinedBytes{} : found;
  }

  // What textures and matrix instructions load is not followed: they mix in neighbours that may have no weight.
  void on_undefined_load(BlockShadow& block, const Access& access, Mask lanes) {
    if (access.space == Space::global && reported_.contains(access.threads.instruction)) return;
    const Operation& operation = *access.operation;
    const ir::Instruction& instruction = operation.instruction();
    launch_.budget.spend(uint64_t{16} * count_lanes(lanes));
    for (const uint32_t lane : Lanes(lanes)) {
      if (instruction.is(Opcode::cp)) {
        copied_[lane] = read(block, access, lane, lowest_bits(access.bytes));
        copied_lanes_ = lanes;
      } else if (instruction.is(Opcode::call)) {
        if (const UndefinedBytes found = read(block, access, lane, 1); found.bytes != 0)
          report(found.source, access.threads, lane, ValueUse::print);
      }
      const uint32_t size = instruction.is(Opcode::ld) ? element_bytes_of(instruction) : 0;
      for (uint32_t at = 0; size != 0 && at < access.bytes; at += size) {
        const UndefinedBytes found = read(block, access, lane, lowest_bits(size) << at);
        set_result(block, operation, (access.offset + at) / size, lane, {found.bytes >> at, found.source});
      }
    }
  }

  static void set_result(BlockShadow& block, const Operation& operation, size_t index, uint32_t lane,
                         const UndefinedBytes& value) {
    if (value.bytes == 0) return;
    operation.trace_from_here();
    block.registers(operation.warp().index)
        .set(operation.slot_of(operation.instruction().results[index]), lane,
             {bits_of_bytes(value.bytes), value.source});
  }

  void on_store(BlockShadow& block, const Access& access) {
    block.define(access);
    const ir::Instruction& instruction = access.operation->instruction();
    if (instruction.is(Opcode::cp)) {
      for (const uint32_t lane : Lanes(std::exchange(copied_lanes_, 0) & access.threads.lanes))
        block.store_undefined(access, lane, copied_[lane]);
    }
    const UndefinedValues& registers = block.registers(access.threads.warp);
    if (registers.is_empty() || !instruction.is(Opcode::st)) return;

    const uint32_t size = element_bytes_of(instruction);
    Mask wholly_copied = access.threads.lanes;  // Of undefined values from the chip.
    for (uint32_t at = 0; at < access.bytes; at += size) {
      const Slot slot = access.operation->slot_of(instruction.sources[(access.offset + at) / size]);
      wholly_copied &= registers.lanes_of(slot);
      for (const uint32_t lane : Lanes(registers.lanes_of(slot) & access.threads.lanes)) {
        const auto [bytes, source] = bytes_of(registers.at(slot, lane), size);
        block.store_undefined(access, lane, {bytes << at, source});
        if (bytes != lowest_bits(size) || source.space == Space::global) wholly_copied &= ~lane_bit(lane);
        if (access.space == Space::global && bytes != 0 && source.is_computed)
          report(source, access.threads, lane, ValueUse::result);
      }
    }
    if (access.space != Space::global || wholly_copied == 0 || may_copy_struct(access, wholly_copied)) return;
    const uint32_t lane = first_lane(wholly_copied);
    report(registers.at(access.operation->slot_of(instruction.sources[0]), lane).source, access.threads, lane,
           ValueUse::copy);
  }

  // An atomic on a word that is written in part is most likely about that part.
  void on_atomic(BlockShadow& block, const Access& access, Mask undefined_lanes) {
    const Operation& operation = *access.operation;
    const ir::Instruction& instruction = operation.instruction();
    if (!is_atomic(instruction)) return block.define(access);
    const UndefinedValues& registers = block.registers(access.threads.warp);
    const Slot operand = operation.slot_of(instruction.sources[1]);
    const Mask undefined_operands = registers.lanes_of(operand) & access.threads.lanes;
    if ((undefined_lanes | undefined_operands) == 0) return;

    const bool exchanges = instruction.form.has(Flag::exch);
    const ByteMask all = lowest_bits(access.bytes);
    PerLane<UndefinedBytes> after;
    for (const uint32_t lane : Lanes(undefined_lanes | undefined_operands)) {
      if (has_lane(undefined_operands, lane)) after[lane] = bytes_of(registers.at(operand, lane), access.bytes);
      const UndefinedBytes old = read(block, access, lane, all);
      if (old.bytes == all) set_result(block, operation, 0, lane, old);
      if (old.bytes == all && !exchanges) after[lane] = old;
      after[lane].source.is_computed |= !exchanges;
    }
    block.define(access);
    for (const uint32_t lane : Lanes(undefined_lanes | undefined_operands)) {
      block.store_undefined(access, lane, after[lane]);
      if (access.space == Space::global && after[lane].bytes != 0 && after[lane].source.is_computed)
        report(after[lane].source, access.threads, lane, ValueUse::atomic);
    }
  }

  void report(const UnwrittenRead& read, const Threads& user, uint32_t lane, ValueUse use) {
    if (reported_.contains(read.site)) return;
    if (read.space == Space::global && !check_.is_surely_unwritten(read.address)) return;
    reported_.insert(read.site);
    Findings& findings = launch_.findings;
    const Threads reader{read.site, user.block, static_cast<uint32_t>(read.thread / warp_size)};
    findings.add({.kind = FindingKind::uninitialised_read,
                  .at = findings.thread_at(reader, read.thread % warp_size, read.kind),
                  .other = findings.thread_at(user, lane),
                  .location = findings.locate(read.space, read.address),
                  .use = use});
  }

  UninitialisedCheck& check_;
  const CheckedLaunch launch_;
  GlobalShadow global_;
  BlockShadow::SharedMemories shared_;
  std::unordered_map<uint64_t, BlockShadow> blocks_;
  BlockShadow* current_ = nullptr;
  uint64_t current_number_ = 0;
  uint64_t blocks_ended_ = 0;
  std::unordered_set<const PtxSite*> reported_;

  // Between the load and the store of a cp.
  Mask copied_lanes_ = 0;
  PerLane<UndefinedBytes> copied_;
};

}  // namespace

std::unique_ptr<Observer> watch_undefined_uses(UninitialisedCheck& check, const CheckedLaunch& launch) {
  return std::make_unique<UndefinedUses>(check, launch);
}

}  // namespace wg::sim
