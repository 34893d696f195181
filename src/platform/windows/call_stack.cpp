#include "platform/call_stack.h"

#include "platform/host_code.h"
#include "platform/windows/win32.h"

namespace wg::platform {

// Windows keeps its own cache of unwinding tables.
const std::vector<uint64_t>& StackWalker::calls() { return calls_ = calls_on_stack(); }

bool has_stack_room(uint64_t bytes) {
  ULONG_PTR lowest = 0, end = 0;
  GetCurrentThreadStackLimits(&lowest, &end);
  const auto here = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  return here < end && here >= lowest + bytes;
}

std::vector<PythonFrame> python_frames() { return {}; }
uint64_t digest_of_python_frames() { return 0; }

}  // namespace wg::platform
