#include "capture/sim/api/entries.h"

#include <set>

namespace wg::capture {

EntryTable::EntryTable(std::initializer_list<void (*)(EntryTable&)> families) {
  for (const auto add_family : families) add_family(*this);
}

const void* EntryTable::find(std::string_view symbol, int version) const {
  const bool per_thread = symbol.ends_with("_ptsz") || symbol.ends_with("_ptds");
  if (per_thread) symbol.remove_suffix(5);
  for (auto [next, end] = entries_.equal_range(symbol); next != end; ++next) {
    const Entry& entry = next->second;
    if (version < entry.versions.since || version >= entry.versions.before) continue;
    return per_thread ? entry.per_thread_function : entry.function;
  }
  return nullptr;
}

const void* find_entry(std::string_view symbol, int version) {
  static const auto* const table =
      new EntryTable({add_array_entries,      add_capture_entries,     add_context_entries,       add_copy_entries,
                      add_device_entries,     add_driver_copy_entries, add_driver_lookup_entries, add_event_entries,
                      add_function_entries,   add_graph_entries,       add_graph_node_entries,    add_graphics_entries,
                      add_launch_entries,     add_memory_entries,      add_module_entries,        add_pointer_entries,
                      add_pool_entries,       add_property_entries,    add_registration_entries,  add_stream_entries,
                      add_tensor_map_entries, add_texture_entries,     add_virtual_memory_entries});
  return table->find(symbol, version);
}

bool works_without_driver(std::string_view symbol) {
  return symbol == "cudaGetErrorName" || symbol == "cudaGetErrorString" || symbol == "cudaRuntimeGetVersion";
}

cudaError_t missing_entry(const char* symbol) {
  return Call::run(symbol, false, [](Call& call) { call.unsupported(); });
}

const char* intern_symbol(std::string_view symbol) {
  return never_destroyed<std::set<std::string>>().emplace(symbol).first->c_str();
}

}  // namespace wg::capture
