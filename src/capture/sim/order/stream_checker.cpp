#include "capture/sim/order/stream_checker.h"

#include "capture/sim/core/bug_evidence.h"
#include "capture/sim/core/launch_keys.h"
#include "capture/sim/order/command_footprints.h"
#include "platform/file.h"
#include "platform/self.h"

namespace wg::capture {
namespace {

using evidence::Actor;

constexpr uint64_t most_remembered_touches = 1 << 20;
constexpr uint64_t touches_like_a_launch = 64;

StreamChecker* the_stream_checker = nullptr;

// Where the dry run of the launch that this thread is running leaves its footprint.
thread_local std::optional<Footprint>* running_footprint = nullptr;

// A check that fails must not fail the job.
void run_or_complain(const auto& body) try { body(); } catch (const std::exception& error) {
  complain(error);
}

}  // namespace

StreamChecker::StreamChecker(Session& session, sim::DeviceMemory& memory)
    : session_(session), memory_(memory), process_(platform::process_id()) {
  the_stream_checker = this;
}

StreamChecker* StreamChecker::instance() { return the_stream_checker; }

void StreamChecker::watch(Work& work, const Command& command, const Source& source, bool is_legacy_stream) {
  const auto operation = std::make_shared<Operation>();
  evidence::Party& who = operation->who;
  if (source.graph == 0) who.stream = source.stream;
  std::string key;  // Launches with the same one, on the same data, are repeats of each other.
  std::function<Footprint()> take;
  if (const auto* kernel = std::get_if<KernelCommand>(&command)) {
    who.actor = Actor::kernel;
    append_shape(key, *kernel);
    key += platform::text_of(kernel->parameters);
  } else if (const auto* call = std::get_if<LibraryCommand>(&command)) {
    who.actor = Actor::library;
    who.call = call->name;
    if (call->arguments) key = call->name + call->shape + *call->arguments;
    take = [call = *call] { return footprint_of(call); };
  } else if (const auto* copy = std::get_if<CopyCommand>(&command); copy != nullptr && !copy->is_hidden) {
    who.actor = Actor::copy;
    // CUDA orders this one with all work of both devices.
    operation->talks_to_device = copy->between_devices && is_legacy_stream;
    take = [this, copy = *copy] { return footprint_of(copy, memory_); };
  } else if (const auto* fill = std::get_if<FillCommand>(&command)) {
    who.actor = Actor::fill;
    take = [this, fill = *fill] { return footprint_of(fill, memory_); };
  } else if (std::holds_alternative<HostCommand>(command)) {
    who.actor = Actor::host;
  } else {
    return;
  }
  if (take && source.graph == 0) operation->call = current_host_call();
  work.operation = operation;
  work.run = [this, operation, key = std::move(key), take = std::move(take),
              run = std::move(work.run)](uint64_t ready) {
    // A host function may tell the program's threads that the work before it is done.
    if (operation->who.actor == Actor::host) {
      on_awaited(operation->clock);
      return run(ready);
    }
    std::optional<Footprint> footprint;
    run_or_complain([&] {
      if (!take) return;
      const sim::DeviceMemory::Lease lease(memory_);
      footprint = take();
    });
    running_footprint = &footprint;
    const uint64_t end = run(ready);
    running_footprint = nullptr;
    run_or_complain([&] { finish(operation, key, std::move(footprint)); });
    return end;
  };
}

std::unique_ptr<sim::Observer> StreamChecker::begin_dry_run(const sim::CheckedLaunch& launch) {
  if (running_footprint == nullptr || launch.kind == sim::DryRunKind::examples) return nullptr;
  return footprint_observer(launch, session_.options, *running_footprint);
}

void StreamChecker::finish(const std::shared_ptr<Operation>& operation, const std::string& key,
                           std::optional<Footprint> footprint) {
  std::unique_lock lock(mutex_);
  const auto earlier = earlier_launches_.find(key);
  const bool is_known = earlier != earlier_launches_.end();
  if (!footprint && !is_known) return;
  const bool is_repeat = is_known && (!footprint || operation->who.actor == Actor::library);
  const Footprint& used = footprint ? *footprint : earlier->second;
  operation->sites = used.sites;
  const std::vector<StreamRace> races = history_.add(operation, used, is_repeat);
  operation->clock = {};
  guard_.note(*operation, used);
  session_.writer.count(record::Tally::commands_checked);
  if (history_.take_overflow()) session_.writer.count(record::Tally::checks_cut_short);
  if (footprint && !key.empty()) remember(key, std::move(*footprint));
  lock.unlock();
  for (const StreamRace& race : races) {
    // A dry run has its own heap.
    const auto allocation = memory_.find(race.address);
    if (allocation && allocation->kind != sim::MemoryKind::heap)
      note_race(race.first, party_of(race.second), *allocation, race.address);
  }
}

void StreamChecker::remember(const std::string& key, Footprint footprint) {
  if (remembered_touches_ > most_remembered_touches) {
    earlier_launches_.clear();
    remembered_touches_ = 0;
  }
  const auto [entry, is_new] = earlier_launches_.try_emplace(key);
  remembered_touches_ += footprint.touches.size() + (is_new ? touches_like_a_launch : 0);
  remembered_touches_ -= entry->second.touches.size();
  entry->second = std::move(footprint);
}

evidence::Party StreamChecker::party_of(const PastUse& use) {
  using evidence::Action;
  const Operation& operation = *use.operation;
  const Action action = use.use == Use::read ? Action::read : use.use == Use::atomic ? Action::atomic : Action::write;
  evidence::Party party = operation.who;
  if (party.actor == Actor::kernel) party = operation.sites->sites[use.site];
  if (!operation.call.name.empty()) party = host_party(session_, operation.call, action);
  party.actor = operation.who.actor;
  party.action = action;
  party.stream = operation.who.stream;
  return party;
}

void StreamChecker::note_race(const PastUse& first, const evidence::Party& second, const sim::Allocation& allocation,
                              uint64_t address) {
  const FootprintSites& sites = *first.operation->sites;
  evidence::DataRace race{second.actor == Actor::host ? evidence::RaceKind::host : evidence::RaceKind::streams,
                          party_of(first), second, target_in(allocation, address, &sites.kernel, sites.arguments)};
  if (const auto made = session_.allocations.find(allocation.address)) race.target.allocation = made->number;
  session_.note(race, subject_of(race.first, second));
}

void StreamChecker::on_submit(Job& job, std::span<const JobRef> after, VectorClock& all_so_far) {
  const std::lock_guard lock(mutex_);
  if (job.work.run) lower_guard();
  for (const JobRef& earlier : after) {
    if (earlier != nullptr) order_.join(job.clock, earlier->clock);
  }
  if (const auto operation = std::move(job.work.operation)) order_.add(operation, job.clock);
  order_.join(all_so_far, job.clock);
}

void StreamChecker::on_awaited(const VectorClock& clock) {
  const std::lock_guard lock(mutex_);
  if (!order_.is_news(clock)) return;
  lower_guard();
  order_.await(clock);
}

void StreamChecker::on_allocate(const sim::Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  guard_.add(allocation);
}

void StreamChecker::on_free(const sim::Allocation& allocation) {
  if (allocation.kind == sim::MemoryKind::heap) return;
  const std::lock_guard lock(mutex_);
  lower_guard();
  guard_.remove(allocation);
  history_.forget(allocation.address, allocation.size);
}

}  // namespace wg::capture
