#include "analysis/causes/bug_wording.h"

#include "analysis/causes/rules.h"
#include "record/kernel_name.h"

namespace wg::analysis {
namespace {

using evidence::Actor;

std::string memory_text(evidence::Memory memory) {
  if (memory == evidence::Memory::heap) return "the device's heap";
  return memory == evidence::Memory::unknown ? "memory" : format("{} memory", name_of(memory));
}

// "row" for a variable of a function, whose mangled name holds the function's too.
std::vector<std::string> keys_of(const std::vector<CausePlace>& places) {
  std::vector<std::string> keys;
  keys.reserve(places.size());
  for (const CausePlace& place : places) keys.push_back(place.key);
  std::ranges::sort(keys);
  return keys;
}

CausePlace place_of(const evidence::Party& party) {
  const bool is_copy = party.action == evidence::Action::async_read || party.action == evidence::Action::async_write;
  return {.file = party.file,
          .line = party.file.empty() ? 0 : party.line,
          .instruction = party.instruction,
          .kernel = party.actor == Actor::thread || party.actor == Actor::kernel ? party.function : MangledName(),
          .role = format("{} {}", actor_text(party), is_copy ? "starts the copy" : verb_of(party.action)),
          .key = party.place_key()};
}

}  // namespace

std::string place_text(const evidence::Party& party) {
  if (!party.file.empty()) return format(" at {}:{}", file_name(party.file), party.line);
  return party.instruction.empty() ? "" : format(" at `{}`", party.instruction);
}

std::string index_text(std::string_view noun, const record::Shape& index) {
  return index[1] == 0 && index[2] == 0 ? format("{} {}", noun, index[0]) : format("{} ({})", noun, serialise(index));
}

std::string actor_text(const evidence::Party& party) {
  if (party.actor == Actor::thread)
    return format("{} of {}", index_text("thread", party.thread), index_text("block", party.block));
  if (party.actor == Actor::host && party.call.empty())
    return party.function.empty() ? "host code" : "host code in " + bare_name(party.function);
  const std::string who = party.actor == Actor::kernel ? bare_name(party.function)
                          : party.call.empty()         ? format("a {}", name_of(party.actor))
                                                       : party.call.c_str();
  return party.stream ? format("{} in stream {}", who, *party.stream) : who;
}

std::string_view verb_of(evidence::Action action) {
  using enum evidence::Action;
  switch (action) {
    case read: return "reads";
    case write: return "writes";
    case atomic: return "atomically updates";
    case async_read: return "starts a copy from";
    case async_write: return "starts a copy to";
    case barrier:
    case warp_barrier: return "waits";
    case shuffle: return "shuffles";
    case exit: return "exits";
    case allocate: return "allocates";
    case free: return "frees";
    case fault: return "goes wrong";
    case use: return "uses the value";
    case none: break;
  }
  return "uses";
}

std::string target_text(const evidence::Target& target) {
  const std::string byte = format("byte {}{}", target.offset < 0 ? "-" : "", with_commas(std::abs(target.offset)));
  const std::string memory = memory_text(target.memory);
  if (!target.variable.empty()) return format("{} of {} in {}", byte, variable_name(target.variable), memory);
  if (target.memory == evidence::Memory::shared) return byte + " of dynamic shared memory";
  if (!target.bytes)
    return target.address ? format("{} at {:#x}", memory, *target.address) : format("{} of {}", byte, memory);
  const std::string name = target.parameter    ? format("argument {}", *target.parameter)
                           : target.allocation ? format("allocation {}", *target.allocation)
                                               : "an allocation";
  return format("{} of {} ({} of {})", byte, name, counted(*target.bytes, "byte"), memory);
}

Cause* add_bug(Diagnosis& diagnosis, std::string message, std::string fix,
               std::initializer_list<evidence::Party> parties) {
  std::vector<CausePlace> places;
  for (const evidence::Party& party : parties) {
    if (party.action != evidence::Action::none) places.push_back(place_of(party));
  }
  const auto is_same = [&](const Cause& other) {
    return other.id == diagnosis.running_rule() && keys_of(other.places) == keys_of(places);
  };
  if (!places.empty() && std::ranges::any_of(diagnosis.causes(), is_same)) return nullptr;
  const auto lacks_line = [](const CausePlace& place) { return !place.kernel.empty() && place.line == 0; };
  if (std::ranges::any_of(places, lacks_line)) {
    fix += " " + diagnosis.in_terms("Build with -lineinfo to see the source lines.",
                                    {{Framework::python, how_to_get_lines(diagnosis.framework())}});
  }
  Cause& cause = diagnosis.add(std::move(message), std::move(fix));
  cause.places = std::move(places);
  return &cause;
}

}  // namespace wg::analysis
