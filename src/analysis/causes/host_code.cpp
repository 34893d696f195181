#include "analysis/causes/host_code.h"

#include "analysis/causes/bug_wording.h"
#include "analysis/causes/rules.h"

namespace wg::analysis {
namespace {

using evidence::Action;

// The call fails, and the program goes on.
bool is_refused_call(const evidence::HostAccess& seen) {
  return !seen.access.call.empty() && seen.freed.action == Action::free;
}

std::string host_place_text(const evidence::Party& party) {
  if (!party.file.empty()) return place_text(party);
  return party.function.empty() ? "" : " in " + bare_name(party.function);
}

std::string fix_for(const evidence::HostAccess& seen) {
  if (seen.freed.action == Action::free) return "Free it only after its last use.";
  if (!seen.access.call.empty()) return "Give that argument the address of a variable on the host.";
  return format("Only kernels can use device memory. {} with cudaMemcpy, or allocate it with cudaMallocManaged.",
                seen.access.action == Action::write ? "Fill it" : "Copy it to the host");
}

}  // namespace

evidence::Party located(const Diagnosis& diagnosis, evidence::Party party) {
  if (!party.stack) return party;
  for (const auto& found : diagnosis.about<evidence::HostLine>()) {
    if (found.stack != party.stack) continue;
    party.function = found.function;
    party.file = found.file;
    party.line = found.line;
  }
  return party;
}

std::string call_text(const evidence::Party& party) {
  return (party.call.empty() ? "a call" : std::string(party.call)) + host_place_text(party);
}

std::string history_text(const evidence::Party& allocated, const evidence::Party& freed) {
  if (allocated.action == Action::none) return {};
  return format(" It was allocated by {}{}.", call_text(allocated),
                freed.action == Action::none ? "" : ", and freed by " + call_text(freed));
}

std::string host_lines_hint(const Diagnosis& diagnosis, const evidence::Party& party) {
  if (!party.stack || !party.file.empty() || diagnosis.framework() != Framework::none) return {};
  return format(" Build with {} to see the lines of host code.",
                diagnosis.on_windows() ? "-Xcompiler /Z7 -Xlinker /DEBUG" : "-g");
}

bool has_host_faulted(const Diagnosis& diagnosis) {
  return !std::ranges::all_of(diagnosis.about<evidence::HostAccess>(), is_refused_call);
}

void rules::host_access(Diagnosis& diagnosis) {
  for (const auto& seen : diagnosis.about<evidence::HostAccess>()) {
    const evidence::Party access = located(diagnosis, seen.access), origin = located(diagnosis, seen.origin),
                          freed = located(diagnosis, seen.freed);
    const bool is_freed = freed.action == Action::free, is_known = seen.target.bytes.has_value();
    const std::string who =
        !access.call.empty() ? call_text(access) : (is_freed ? "host code" : "Host code") + host_place_text(access);
    const std::string message =
        format("{}{} {} {}{}.{}", is_freed ? "Use after free: " : "", who, verb_of(access.action),
               is_known ? target_text(seen.target) : format("device memory at {:#x}", seen.target.address.value_or(0)),
               is_refused_call(seen) ? ", and fails"
               : is_freed            ? ""
                                     : ", which faults as it would with a GPU",
               history_text(origin, freed));
    Cause* cause =
        add_bug(diagnosis, message, fix_for(seen) + host_lines_hint(diagnosis, access), {access, freed, origin});
    if (cause != nullptr && (is_refused_call(seen) || diagnosis.run().exit_status == 0))
      cause->effect = Effect::degrades;
  }
}

}  // namespace wg::analysis
