// A kernel used a value from memory that nothing had written.
#include "analysis/causes/bug_wording.h"
#include "analysis/causes/host_code.h"
#include "analysis/causes/rules.h"

namespace wg::analysis {
namespace {

std::string use_text(const evidence::UninitialisedRead& seen) {
  using enum evidence::ValueUse;
  const bool is_elsewhere = seen.use.place_key() != seen.read.place_key();
  const auto sentence = [&](std::string_view what) {
    return format(" The value {}{}.", what, is_elsewhere ? place_text(seen.use) : "");
  };
  switch (seen.used_for) {
    case result: return sentence("goes into a result that is stored");
    case copy: return sentence("is stored as a result");
    case branch: return sentence("decides a branch");
    case address: return sentence("goes into an address");
    case atomic: return is_elsewhere ? sentence("goes into an atomic") : "";
    case print: return sentence("is printed");
    case unknown: break;
  }
  return {};
}

std::string fix_for_unwritten(const Diagnosis& diagnosis, evidence::Memory memory) {
  using enum Framework;
  switch (memory) {
    case evidence::Memory::shared:
      return format(
          "On a GPU, shared memory begins with what an earlier block left there. Write every element that is read, "
          "and then call {}.",
          block_barrier(diagnosis));
    case evidence::Memory::local:
      return "On a GPU, a local variable begins with whatever was there before. " +
             diagnosis.in_terms("Initialise it, as in: float a[8] = {};", {{numba, "Initialise it in a loop."}});
    case evidence::Memory::heap: return "malloc does not clear memory. Write it before it is read.";
    default:
      return "Allocating does not clear memory, though the simulator hands out zeros. " +
             diagnosis.in_terms(
                 "Set it with cudaMemset or cudaMemcpy first, and check that their sizes are in bytes.",
                 {{pytorch, "Use torch.zeros in place of torch.empty, or write every element first."},
                  {numba, "Use cuda.to_device(np.zeros(...)) in place of cuda.device_array, or write it first."},
                  {cupy, "Use cupy.zeros in place of cupy.empty, or write every element first."}});
  }
}

// The write is there, and only comes too late. That is a race, and has another fix.
bool races_with_write(const Diagnosis& diagnosis, const evidence::Party& read) {
  return std::ranges::any_of(diagnosis.about<evidence::DataRace>(), [&](const evidence::DataRace& race) {
    const auto is_pair = [&](const evidence::Party& one, const evidence::Party& other) {
      const bool writes = other.action == evidence::Action::write || other.action == evidence::Action::async_write;
      return writes && one.place_key() == read.place_key() && other.place_key() != read.place_key();
    };
    return is_pair(race.first, race.second) || is_pair(race.second, race.first);
  });
}

}  // namespace

void rules::uninitialised_read(Diagnosis& diagnosis) {
  for (const auto& seen : diagnosis.about<evidence::UninitialisedRead>()) {
    if (races_with_write(diagnosis, seen.read)) continue;
    const evidence::Party origin = located(diagnosis, seen.origin);
    const bool is_elsewhere = seen.use.place_key() != seen.read.place_key();
    add_bug(diagnosis,
            format("In {}{}, {} {} {}, which nothing has written.{}{}", bare_name(seen.read.function),
                   place_text(seen.read), actor_text(seen.read), verb_of(seen.read.action), target_text(seen.target),
                   use_text(seen),
                   origin.action == evidence::Action::none ? "" : format(" The memory is from {}.", call_text(origin))),
            fix_for_unwritten(diagnosis, seen.target.memory),
            {seen.read, is_elsewhere ? seen.use : evidence::Party{}, origin.file.empty() ? evidence::Party{} : origin});
  }
}

}  // namespace wg::analysis
