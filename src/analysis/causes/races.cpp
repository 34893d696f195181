// Accesses that nothing orders, and the barriers and shuffles that fail to order them.
#include "analysis/causes/bug_wording.h"
#include "analysis/causes/host_code.h"
#include "analysis/causes/rules.h"

namespace wg::analysis {
namespace {

using evidence::Action;
using evidence::DataRace;
using evidence::Party;
using evidence::RaceKind;

// Threads of one block are told apart by their own numbers.
std::string thread_in(const DataRace& race, const Party& party) {
  return race.first.block == race.second.block ? index_text("thread", party.thread) : actor_text(party);
}

std::string scope_of(const DataRace& race) {
  const std::string kernel = bare_name(race.first.function);
  return race.first.block == race.second.block ? format("{} of {}", index_text("block", race.first.block), kernel)
                                               : kernel;
}

std::string two_accesses(const DataRace& race) {
  return format("In {}, {} {} {}{}, and {} {} it{}", scope_of(race), thread_in(race, race.first),
                verb_of(race.first.action), target_text(race.target), place_text(race.first),
                thread_in(race, race.second), verb_of(race.second.action), place_text(race.second));
}

std::string two_commands(const DataRace& race) {
  return format("{} {} {}{}, and {} {} it{}", actor_text(race.first), verb_of(race.first.action),
                target_text(race.target), place_text(race.first), actor_text(race.second), verb_of(race.second.action),
                place_text(race.second));
}

std::string missed_barrier(const DataRace& race) {
  const Party& other = race.second;
  const std::string instead = other.action == Action::none   ? "not all threads reach it"
                              : other.action == Action::exit ? format("{} exits without it", thread_in(race, other))
                                                             : format("{} waits at another", thread_in(race, other));
  return format("In {}, {} waits at a barrier{}, but {}{}.", scope_of(race), thread_in(race, race.first),
                place_text(race.first), instead, place_text(other));
}

std::string bad_mask(const DataRace& race) {
  return format("In {}, {} shuffles{} from {}, which is not in the mask{}. The value is undefined.", scope_of(race),
                index_text("thread", race.first.thread), place_text(race.first),
                index_text("thread", race.second.thread), race.mask ? format(" {:#010x}", *race.mask) : "");
}

std::string message_of(const DataRace& race) {
  switch (race.kind) {
    case RaceKind::lanes: return two_accesses(race) + ", with no __syncwarp() between.";
    case RaceKind::warps: return two_accesses(race) + ", with no barrier between.";
    case RaceKind::async_copy: return two_accesses(race) + " before that copy is awaited.";
    case RaceKind::wgmma: return two_accesses(race) + " while that wgmma may still be running.";
    case RaceKind::divergent_barrier: return missed_barrier(race);
    case RaceKind::shuffle_mask: return bad_mask(race);
    case RaceKind::streams: return two_commands(race) + ", and nothing orders the two.";
    case RaceKind::host: return two_commands(race) + " without waiting for that.";
    case RaceKind::blocks:
    case RaceKind::unknown: break;
  }
  return two_accesses(race) + ", and nothing orders the two.";
}

// As in `*sum += x`, where no barrier helps.
bool is_on_one_line(const DataRace& race) {
  return !race.first.file.empty() && race.first.file == race.second.file && race.first.line == race.second.line;
}

std::string atomic_addition(const Diagnosis& diagnosis) {
  return diagnosis.in_terms("atomicAdd", {{Framework::triton, "tl.atomic_add"}, {Framework::numba, "cuda.atomic.add"}});
}

std::string fix_between_threads(const Diagnosis& diagnosis, const DataRace& race, std::string_view barrier) {
  if (race.first.action == Action::write && race.second.action == Action::write && is_on_one_line(race)) {
    return format("Give each thread its own element, or combine the values with an atomic, such as {}.",
                  atomic_addition(diagnosis));
  }
  if (is_on_one_line(race)) {
    return format(
        "If threads update one element, use an atomic, such as {}. Otherwise read into a variable, "
        "call {}, and then write.",
        atomic_addition(diagnosis), barrier);
  }
  return format(
      "Put {} between the two, where every thread reaches it. If a loop has one there already, it needs another "
      "before its next round.",
      barrier);
}

std::string fix_of(const Diagnosis& diagnosis, const DataRace& race) {
  using enum Framework;
  switch (race.kind) {
    case RaceKind::lanes:
      return fix_between_threads(diagnosis, race, diagnosis.in_terms("__syncwarp()", {{numba, "cuda.syncwarp()"}})) +
             " Since Volta, the lanes of a warp need not run in step.";
    case RaceKind::warps: return fix_between_threads(diagnosis, race, block_barrier(diagnosis));
    case RaceKind::async_copy:
      return format(
          "Wait for the copy first, with __pipeline_wait_prior or the pipeline's or barrier's wait. Another thread's "
          "copy also needs {} after that.",
          block_barrier(diagnosis));
    case RaceKind::wgmma: return "Wait for it with wgmma.wait_group, and only then let the buffer be filled again.";
    case RaceKind::divergent_barrier:
      return "Move the barrier out of the branch or loop, so that every thread of the block reaches the same one.";
    case RaceKind::shuffle_mask:
      return "Let all the lanes that are read take part, with a neutral value if they have none, and name them in the "
             "mask.";
    case RaceKind::streams:
      return format("Put both in one stream, or order them with {}. In a graph, add an edge.",
                    diagnosis.in_terms("cudaEventRecord and cudaStreamWaitEvent",
                                       {{pytorch, "Stream.wait_stream"},
                                        {numba, "Event.record and Event.wait"},
                                        {cupy, "Stream.record and Stream.wait_event"}}));
    case RaceKind::host:
      return format(
          "Wait for that work first, with {}.",
          diagnosis.in_terms(
              "cudaStreamSynchronize, cudaEventSynchronize or cudaDeviceSynchronize",
              {{pytorch, "torch.cuda.synchronize()"}, {numba, "cuda.synchronize()"}, {cupy, "Stream.synchronize()"}}));
    case RaceKind::blocks:
    case RaceKind::unknown: break;
  }
  if (race.target.memory == evidence::Memory::shared)
    return "Order the blocks of the cluster with cluster.sync(), or with an mbarrier.";
  return format(
      "Blocks run in any order. Use an atomic, such as {}, write to another array, or split the kernel in two.",
      atomic_addition(diagnosis));
}

}  // namespace

void rules::data_race(Diagnosis& diagnosis) {
  for (DataRace race : diagnosis.about<DataRace>()) {
    race.first = located(diagnosis, race.first);
    race.second = located(diagnosis, race.second);
    // The later access is the one that lacks a wait. A barrier or shuffle is itself at fault.
    const bool blames_first = race.kind == RaceKind::divergent_barrier || race.kind == RaceKind::shuffle_mask;
    add_bug(diagnosis, message_of(race),
            fix_of(diagnosis, race) + host_lines_hint(diagnosis, race.second.stack ? race.second : race.first),
            {blames_first ? race.first : race.second, blames_first ? race.second : race.first});
  }
}

}  // namespace wg::analysis
