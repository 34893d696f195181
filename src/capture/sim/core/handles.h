#pragma once

#include <cstdint>
#include <map>

#include "capture/sim/core/api_error.h"

namespace wg::capture {

// No handle is used twice in a process, or for two kinds of object, so a stale or mistaken one is always an error.
inline uintptr_t next_handle() {
  static uintptr_t last = 0x10000;
  return last += 16;
}

// The objects behind one of CUDA's opaque pointer types.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    return objects_.emplace(reinterpret_cast<Handle>(next_handle()), std::move(object)).first->first;
  }

  bool contains(Handle handle) const { return objects_.contains(handle); }

  Object& operator[](Handle handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), cudaErrorInvalidResourceHandle);
    return found->second;
  }

  void remove(Handle handle) { require(objects_.erase(handle) == 1, cudaErrorInvalidResourceHandle); }

  auto begin() { return objects_.begin(); }
  auto end() { return objects_.end(); }

 private:
  std::map<Handle, Object> objects_;
};

}  // namespace wg::capture
