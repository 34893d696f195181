// The functions of the runtime and the driver API that we implement, by symbol.
//
// A handler takes a Call and then the function's own arguments, and throws ApiError to fail. To add one, write it in
// its family's file and list it at the end of that file. Where the two APIs take the same arguments, they share it.
#pragma once

#include <algorithm>
#include <climits>
#include <map>
#include <string_view>

#include "capture/sim/core/call.h"

namespace wg::capture {

// For a runtime symbol whose arguments have changed, and a driver symbol that replaced an older one. 12050 is 12.5.
struct CudaVersions {
  int since = 0;
  int before = INT_MAX;
};

template <size_t size>
struct SymbolName {
  constexpr SymbolName(const char (&text)[size]) { std::copy_n(text, size, letters); }
  char letters[size];
};

// The type of the function that the program calls for a handler. An entry point's parameters are deduced from it.
template <class... Parameters>
auto public_function(void (*handler)(Call&, Parameters...)) -> int (*)(Parameters...);

template <SymbolName symbol, auto handler, bool per_thread_default, class... Parameters>
int entry_point(Parameters... arguments) {
  return Call::run(symbol.letters, per_thread_default, [&](Call& call) { handler(call, arguments...); });
}

class EntryTable {
 public:
  explicit EntryTable(std::initializer_list<void (*)(EntryTable&)> families);

  template <auto handler, SymbolName... symbols>
  void add(CudaVersions versions = {}) {
    using Function = decltype(public_function(handler));
    (insert<Function>(symbols.letters, entry_point<symbols, handler, false>, entry_point<symbols, handler, true>,
                      versions),
     ...);
  }

  // A function that is called as it is, with no lock and no record.
  template <auto function, SymbolName... symbols>
  void add_plain(CudaVersions versions = {}) {
    (insert(symbols.letters, function, function, versions), ...);
  }

  template <class Function>
  void insert(std::string_view symbol, Function function, Function per_thread = nullptr, CudaVersions versions = {}) {
    insert({symbol, reinterpret_cast<const void*>(function), reinterpret_cast<const void*>(per_thread), versions});
  }

  // Null if we lack it.
  const void* find(std::string_view symbol, int version = 0) const;

 private:
  struct Entry {
    std::string_view symbol;
    const void* function;
    const void* per_thread_function;  // For the symbol with _ptsz or _ptds, as --default-stream per-thread calls it.
    CudaVersions versions;
  };

  void insert(const Entry& entry) { entries_.emplace(entry.symbol, entry); }

  std::multimap<std::string_view, Entry> entries_;
};

void add_array_entries(EntryTable& table);
void add_capture_entries(EntryTable& table);
void add_context_entries(EntryTable& table);
void add_copy_entries(EntryTable& table);
void add_device_entries(EntryTable& table);
void add_driver_copy_entries(EntryTable& table);
void add_driver_lookup_entries(EntryTable& table);
void add_event_entries(EntryTable& table);
void add_function_entries(EntryTable& table);
void add_graph_entries(EntryTable& table);
void add_graph_node_entries(EntryTable& table);
void add_graphics_entries(EntryTable& table);
void add_launch_entries(EntryTable& table);
void add_memory_entries(EntryTable& table);
void add_module_entries(EntryTable& table);
void add_pointer_entries(EntryTable& table);
void add_pool_entries(EntryTable& table);
void add_property_entries(EntryTable& table);
void add_registration_entries(EntryTable& table);
void add_stream_entries(EntryTable& table);
void add_tensor_map_entries(EntryTable& table);
void add_texture_entries(EntryTable& table);
void add_virtual_memory_entries(EntryTable& table);

// Null if we lack it.
const void* find_entry(std::string_view symbol, int version);

// Whether the real function serves as it is.
bool works_without_driver(std::string_view symbol);

// What stands in for a function that we lack, and a copy of its symbol that is never freed.
cudaError_t missing_entry(const char* symbol);
const char* intern_symbol(std::string_view symbol);

// New enough for any runtime that we can enter.
inline constexpr int driver_version = 13'090;

}  // namespace wg::capture
