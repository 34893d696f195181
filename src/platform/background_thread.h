#pragma once

#include <functional>

namespace wg::platform {

// Starts a thread that is never joined, in someone else's program. It leaves signals to that program's own threads,
// and has the default floating-point settings whatever theirs are.
void start_background_thread(std::function<void()> work);

}  // namespace wg::platform
