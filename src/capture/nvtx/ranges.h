// The NVTX ranges that are open in this process.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "capture/nvtx/injection.h"

namespace wg::nvtx {

// A domain is its interned name; the default one is null.
using Domain = const std::string*;

void set_sink_source(SinkSource source);

// One copy of a domain's name or a registered string, which lasts as long as the process and serves as its handle.
const std::string* intern(std::string_view text);

void mark(Domain domain, std::string_view name);

// Ranges that any thread may end. Ending an unknown one does nothing.
uint64_t start_range(Domain domain, std::string name);
void end_range(uint64_t id);

// Ranges that nest in each thread and domain. Both return the range's depth from 0; popping nothing gives -1.
int push_range(Domain domain, std::string name);
int pop_range(Domain domain);

}  // namespace wg::nvtx
