// The compiler's unwinder takes most of a microsecond for each frame. So it walks each stack once, and after that the
// return addresses are only looked up where it found them.
#include "platform/call_stack.h"

#include <link.h>
#include <pthread.h>
#include <unwind.h>

#include <algorithm>
#include <span>
#include <utility>

#include "platform/posix/python.h"

namespace wg::platform {
namespace {

constexpr size_t deepest_stack = 128;
constexpr size_t most_slots_kept = 1 << 18;
constexpr uint64_t end_of_stack = 0;

struct AddressSpan {
  uint64_t start, bytes;

  bool holds(uint64_t address) const { return address - start < bytes; }
};

// Empty without Python.
AddressSpan find_interpreter() {
  AddressSpan found{reinterpret_cast<uint64_t>(&Py_IsInitialized), 0};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* result) {
        AddressSpan& wanted = *static_cast<AddressSpan*>(result);
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          const AddressSpan code{info->dlpi_addr + segment.p_vaddr, segment.p_memsz};
          if (segment.p_type != PT_LOAD || !code.holds(wanted.start)) continue;
          wanted = code;
          return 1;
        }
        return 0;
      },
      &found);
  return found;
}

// Empty if the C library cannot tell.
AddressSpan find_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uint64_t>(lowest), bytes};
}

bool is_in_interpreter(uint64_t address) {
  static const AddressSpan interpreter = find_interpreter();
  return interpreter.holds(address);
}

[[gnu::no_sanitize_address]] uint64_t word_in(uint64_t slot) { return *reinterpret_cast<const uint64_t*>(slot); }

struct Unwinding {
  uint64_t base;
  std::vector<uint64_t> slots{};
};

_Unwind_Reason_Code add_slot(_Unwind_Context* context, void* state) {
  auto& [base, slots] = *static_cast<Unwinding*>(state);
  int was_interrupted = 0;
  const uint64_t address = _Unwind_GetIPInfo(context, &was_interrupted);
  const uint64_t slot = _Unwind_GetCFA(context) - sizeof address;
  if (slots.empty() && slot < base) return _URC_NO_REASON;
  // What a signal interrupted has no return address, and may be on another stack.
  if (was_interrupted != 0 || address == 0 || word_in(slot) != address) return _URC_END_OF_STACK;
  slots.push_back(slot);
  return slots.size() < deepest_stack && !is_in_interpreter(address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

[[gnu::noinline]] const std::vector<uint64_t>& StackWalker::calls() {
  const auto base = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  const auto is_unchanged = [](const auto& seen) { return word_in(seen.first) == seen.second; };
  if (std::exchange(last_base_, base) == base && std::ranges::all_of(last_slots_, is_unchanged)) return calls_;
  uint64_t digest = base;
  const auto start = [&] {
    calls_.clear();
    last_slots_.clear();
    digest = base;
  };
  const auto follow = [&](uint64_t slot) {
    const uint64_t address = word_in(slot);
    last_slots_.emplace_back(slot, address);
    if (!is_in_interpreter(address)) calls_.push_back(address - 1);
    digest = mixed(digest, address);
  };
  start();
  for (auto next = next_slots_.find(digest); next != next_slots_.end(); next = next_slots_.find(digest)) {
    if (next->second == end_of_stack) return calls_;
    follow(next->second);
  }

  Unwinding unwinding{base};
  _Unwind_Backtrace(add_slot, &unwinding);
  if (next_slots_.size() > most_slots_kept) next_slots_.clear();
  start();
  for (const uint64_t slot : unwinding.slots) follow(next_slots_[digest] = slot);
  next_slots_[digest] = end_of_stack;
  return calls_;
}

bool has_stack_room(uint64_t bytes) {
  thread_local const AddressSpan stack = find_stack();
  const auto here = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  return stack.holds(here) && stack.holds(here - bytes);
}

}  // namespace wg::platform
