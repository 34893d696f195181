#pragma once

#include <driver_types.h>

namespace wg::capture {

// Ends the current API call with this code.
struct ApiError {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) throw ApiError{code};
}

// What a caller's pointer points to, if it is not null.
template <class Value>
Value& checked(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

}  // namespace wg::capture
