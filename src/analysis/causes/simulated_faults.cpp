// A kernel went wrong in the simulator, which knows the instruction, the thread and the nearest allocation.
#include <algorithm>

#include "analysis/causes/bug_wording.h"
#include "analysis/causes/host_code.h"
#include "analysis/causes/rules.h"

namespace wg::analysis {
namespace {

using evidence::FaultKind;

struct FaultWording {
  FaultKind kind;
  std::string_view what;
  std::string_view fix;
};

constexpr FaultWording fault_wordings[] = {
    {FaultKind::illegal_address, "used an illegal address",
     "Check the index against the array's size, and that the pointer is to device memory that has not been freed."},
    {FaultKind::misaligned_address, "used a misaligned address",
     "An access must be aligned to its size: check pointer casts, and offsets into arrays of vectors."},
    {FaultKind::trap, "trapped", "Find out why it reaches __trap(), or a failed check in a library's header."},
    {FaultKind::assertion, "failed an assertion", "Fix what the assertion guards."},
    {FaultKind::deadlock, "cannot go on", "Make every thread that has not returned reach the same barrier."},
    {FaultKind::stack_overflow, "overflowed its stack", "Recurse less deeply, or keep less in local arrays."},
    {FaultKind::out_of_bounds, "went out of bounds", "A GPU often lets this pass, with wrong results."},
    {FaultKind::illegal_operand, "was given an illegal address",
     "Check the sizes, leading dimensions, strides and pointer mode, and that the pointer is to device memory that has "
     "not been freed."},
    {FaultKind::misaligned_operand, "was given a misaligned address",
     "An operand must be aligned to the size of its elements: check pointer casts and offsets."},
};

std::string neighbour_of(const evidence::Fault& seen) {
  if (!seen.nearest_bytes || seen.address_problem == evidence::AddressProblem::null) return {};
  const int64_t bytes = *seen.nearest_bytes;
  const int64_t offset = seen.offset;
  const char* unnamed =
      seen.address_problem == evidence::AddressProblem::unknown ? "the nearest allocation" : "an allocation";
  const std::string allocation =
      format("{} ({})", seen.nearest_name.empty() ? unnamed : bare_name(seen.nearest_name), counted(bytes, "byte"));
  if (offset < 0) return format(", {} before {}", counted(-static_cast<uint64_t>(offset), "byte"), allocation);
  if (offset < bytes) return format(", at offset {} of {}", with_commas(offset), allocation);
  if (offset == bytes) return format(", just past the end of {}", allocation);
  return format(", {} past the end of {}", counted(offset - bytes, "byte"), allocation);
}

std::string details_of(const evidence::Fault& seen) {
  if (seen.operand.empty()) {
    // With --no-source, an assertion's condition is left out.
    return format(", in thread ({}) of block ({}): {}{}", serialise(seen.thread), serialise(seen.block),
                  seen.problem.empty() ? "its condition was false" : seen.problem.c_str(), neighbour_of(seen));
  }
  // A library's call has no threads.
  const std::string neighbour = neighbour_of(seen);
  return format(": its {} takes {} at {:#x}{}", seen.operand, counted(seen.bytes.value_or(0), "byte"),
                seen.address.value_or(0), neighbour.empty() ? ", which is not device memory" : neighbour);
}

// In place of that for any illegal address.
std::optional<std::pair<std::string, std::string>> reason_and_fix(const evidence::Fault& seen) {
  using enum evidence::AddressProblem;
  const uint32_t device = seen.device.value_or(0), owner = seen.owner.value_or(0);
  const std::string lack = format("GPU {} has no access to this memory of GPU {}.", device, owner);
  switch (seen.address_problem) {
    case null:
      return std::pair("It is a null pointer.",
                       "Check that the pointer is allocated before the launch, that the call succeeds, and that a "
                       "function which allocates gets the pointer by reference.");
    case freed: return std::pair("It is a use after free.", "Free the memory only after the last work that uses it.");
    case no_peer_access:
      return std::pair(
          format("GPU {} has no peer access to GPU {}, which the memory is on.", device, owner),
          format("Call cudaSetDevice({0}) before the launch, or cudaDeviceEnablePeerAccess({0}, 0) on GPU {1}.", owner,
                 device));
    case no_pool_access: return std::pair(lack, "Peer access does not cover a pool: call cudaMemPoolSetAccess.");
    case no_mapping_access: return std::pair(lack, "Give each GPU that uses it access with cuMemSetAccess.");
    case unknown: break;
  }
  return std::nullopt;
}

evidence::Party faulting_party(const evidence::Fault& seen) {
  const auto fault = evidence::Action::fault;
  if (!seen.operand.empty()) return {.actor = evidence::Actor::library, .action = fault, .call = seen.kernel};
  return {.action = fault,
          .function = seen.kernel,
          .file = seen.file,
          .line = seen.line,
          .instruction = seen.instruction,
          .instruction_index = static_cast<uint32_t>(std::hash<std::string>()(seen.instruction)),
          .block = seen.block,
          .thread = seen.thread};
}

template <class Topic>
void add_faults(Diagnosis& diagnosis) {
  for (const auto& seen : diagnosis.about<Topic>()) {
    const auto* wording = std::ranges::find(fault_wordings, seen.kind, &FaultWording::kind);
    if (wording == std::end(fault_wordings)) continue;
    const std::string place = !seen.file.empty()         ? format(" at {}:{}", seen.file, seen.line)
                              : seen.instruction.empty() ? ""
                                                         : format(" at `{}`", seen.instruction);
    const evidence::Party allocated = located(diagnosis, seen.allocated), freed = located(diagnosis, seen.freed);
    std::string message = format("{} {}{}{}.", bare_name(seen.kernel), wording->what, place, details_of(seen));
    std::string fix(wording->fix);
    if (seen.kind == FaultKind::out_of_bounds) {
      fix +=
          " " + diagnosis.in_terms("Guard the access, as in: if (i < n).",
                                   {{Framework::triton, "Give tl.load and tl.store a mask, as in: mask=offsets < n."},
                                    {Framework::numba, "Guard the access, as in: if i < array.size."}});
    }
    if (const auto special = reason_and_fix(seen)) {
      message += format(" {}{}", special->first, history_text(allocated, freed));
      fix = special->second + host_lines_hint(diagnosis, freed);
    }
    add_bug(diagnosis, message, fix, {faulting_party(seen), freed, allocated});
  }
}

}  // namespace

void rules::simulated_kernel_fault(Diagnosis& diagnosis) { add_faults<evidence::KernelFault>(diagnosis); }
void rules::out_of_bounds(Diagnosis& diagnosis) { add_faults<evidence::OutOfBounds>(diagnosis); }

}  // namespace wg::analysis
