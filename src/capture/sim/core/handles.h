#pragma once

#include <atomic>
#include <cstdint>
#include <map>

#include "capture/sim/core/api_error.h"

namespace wg::capture {

inline constexpr uintptr_t before_all_handles = 0x10000;

// No handle is used twice in a process, or for two kinds of object, so a stale or mistaken one is always an error.
inline uintptr_t next_handle() {
  static std::atomic<uintptr_t> last = before_all_handles;
  return last += 16;
}

// The process's one object of this type. It has no destructor to run, since a program may use CUDA while it exits.
template <class Object>
Object& never_destroyed() {
  static auto* const object = new Object;
  return *object;
}

// The objects behind one of CUDA's opaque pointer types.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    return objects_.emplace(reinterpret_cast<Handle>(next_handle()), std::move(object)).first->first;
  }

  bool contains(Handle handle) const { return objects_.contains(handle); }

  Object& operator[](Handle handle) { return at(handle, cudaErrorInvalidResourceHandle); }

  Object& at(Handle handle, cudaError_t if_unknown) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), if_unknown);
    return found->second;
  }

  void remove(Handle handle) { require(objects_.erase(handle) == 1, cudaErrorInvalidResourceHandle); }

 private:
  std::map<Handle, Object> objects_;
};

}  // namespace wg::capture
