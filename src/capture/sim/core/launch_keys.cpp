#include "capture/sim/core/launch_keys.h"

#include <cstring>
#include <utility>

#include "capture/sim/core/modules.h"
#include "platform/file.h"

namespace wg::capture {
namespace {

void append_values(std::string& key, const auto&... values) {
  std::array<std::byte, (sizeof values + ...)> bytes;
  size_t used = 0;
  (std::memcpy(&bytes[std::exchange(used, used + sizeof values)], &values, sizeof values), ...);
  key.append(platform::text_of(bytes));
}

}  // namespace

void append_shape(std::string& key, const KernelCommand& command) {
  append_values(key, 'k', command.function->id, command.grid, command.block, command.cluster.value_or(record::Shape()),
                command.dynamic_shared_bytes, command.cooperative);
}

void append_shape(std::string& key, const LibraryCommand& command) {
  append_values(key, 'l', command.shape.size());
  key += command.name + '\0' + command.shape;
}

}  // namespace wg::capture
