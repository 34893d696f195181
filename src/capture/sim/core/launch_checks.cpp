#include "capture/sim/core/launch_checks.h"

#include <set>

#include "capture/sim/core/bug_evidence.h"
#include "capture/sim/core/program_exit.h"
#include "platform/self.h"

namespace wg::capture {
namespace {

evidence::Action action_of(const sim::ThreadAt& at) {
  using enum evidence::Action;
  const bool loads = at.access == sim::AccessKind::load;
  switch (at.site ? at.site->form.opcode : ptx::Opcode::unknown) {
    case ptx::Opcode::unknown: return none;
    case ptx::Opcode::bar:
    case ptx::Opcode::barrier: return barrier;
    case ptx::Opcode::shfl: return shuffle;
    case ptx::Opcode::cp: return loads ? async_read : async_write;
    default: return loads ? read : at.access == sim::AccessKind::store ? write : atomic;
  }
}

evidence::ValueUse evidence_of(sim::ValueUse use) {
  using enum evidence::ValueUse;
  return std::array{result, copy, branch, address, atomic, print}[static_cast<size_t>(use)];
}

evidence::RaceKind kind_of(sim::RaceScope scope) {
  using enum evidence::RaceKind;
  return std::array{lanes, warps, blocks}[static_cast<size_t>(scope)];
}

// Turns one launch's findings into evidence.
struct FindingRecorder {
  Session& session;
  const sim::Kernel& kernel;
  const sim::LaunchConfig& config;
  std::set<std::string> blamed;

  evidence::Party party_of(const sim::ThreadAt& at) const {
    return party_at(session.options, kernel.name, at.site, action_of(at), at.block, at.thread);
  }

  evidence::Target target_of(const sim::Location& location) const {
    if (location.allocation) return target_in(*location.allocation, location.address, &kernel, config.parameters);
    const auto address = static_cast<int64_t>(location.address);
    if (location.space == ptx::Space::local) return {.memory = evidence::Memory::local, .offset = address};
    if (!location.variable) return {};
    const auto [name, offset, bytes] = *location.variable;
    return {.memory = evidence::Memory::shared, .variable = name, .bytes = bytes, .offset = address - offset};
  }

  void record_read(evidence::UninitialisedRead seen) const {
    seen.use.action = evidence::Action::use;
    if (const auto history = seen.target.address ? session.allocations.find(*seen.target.address) : std::nullopt) {
      seen.target.allocation = history->number;
      seen.origin = host_party(session, history->allocated, evidence::Action::allocate);
    }
    session.note(seen, subject_of(seen.read));
  }

  void record(const sim::Finding& finding) {
    using evidence::RaceKind;
    evidence::Party at = party_of(finding.at), other = party_of(finding.other.value_or(sim::ThreadAt{}));
    const evidence::Target target = target_of(finding.location);
    const auto note_race = [&](RaceKind kind, const evidence::Party& first, const evidence::Party& second) {
      // A line is blamed once. Code that counts on a warp running in step races on every line, and that is one bug.
      const std::string memory = format(" {} {} ", target.variable, target.parameter.value_or(0));
      if (!blamed.insert(kind == RaceKind::lanes ? memory : memory + at.place_key()).second) return;
      // Without line information, each copy of an unrolled loop would be a place of its own.
      const std::string subject = first.file.empty() && finding.location.space != ptx::Space::generic
                                      ? kernel.name + memory
                                      : subject_of(first, second);
      session.note(evidence::DataRace{kind, first, second, target, finding.mask}, subject);
    };
    switch (finding.kind) {
      case sim::FindingKind::data_race: return note_race(kind_of(finding.scope), other, at);
      case sim::FindingKind::unawaited_copy:
        return note_race(
            finding.other->site->form.opcode == ptx::Opcode::wgmma ? RaceKind::wgmma : RaceKind::async_copy, other, at);
      case sim::FindingKind::divergent_barrier:
        if (other.action != evidence::Action::barrier) other.action = evidence::Action::exit;
        return note_race(RaceKind::divergent_barrier, at, other);
      case sim::FindingKind::shuffle_outside_mask: return note_race(RaceKind::shuffle_mask, at, other);
      case sim::FindingKind::uninitialised_read: return record_read({at, other, evidence_of(*finding.use), {}, target});
    }
  }
};

}  // namespace

sim::CheckLevel check_level_of(const record::Options& options) {
  if (options.checks == record::Checks::off) return sim::CheckLevel::off;
  return options.checks == record::Checks::all ? sim::CheckLevel::all : sim::CheckLevel::sample;
}

void look_for_bugs(DeviceState& device, const sim::Kernel& kernel, const sim::LaunchConfig& config) {
  Session& session = device.session;
  record::Writer& writer = session.writer;
  // Under --time-limit, half of the time that is left stays for the launch itself.
  const uint64_t deadline = session.options.deadline;
  const uint64_t latest = deadline == 0 ? 0 : platform::wall_clock_ns() / 2 + deadline / 2;
  const sim::CheckResult result = device.checker.check(kernel, config, [&] {
    ++device_activity.advances;
    ++writer.gauge(record::Gauge::simulator_steps);
    return is_cancelling_launches() || is_exiting_urgently() || (latest != 0 && platform::wall_clock_ns() >= latest);
  });
  const auto [begun, finished] = result.blocks;
  if (begun == 0) return;
  writer.count(record::Tally::launches_checked);
  writer.count(record::Tally::blocks_of_checked_launches, gpu::volume_of(config.grid));
  writer.count(record::Tally::blocks_checked, finished);
  if (finished < begun) writer.count(record::Tally::checks_cut_short);
  FindingRecorder recorder{session, kernel, config};
  for (const sim::Finding& finding : result.findings) recorder.record(finding);
}

}  // namespace wg::capture
