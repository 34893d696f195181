// The user's program may have chosen another rounding mode, or to flush subnormals.
#pragma once

#include <xmmintrin.h>

#include <cfenv>
#include <cstdint>
#include <optional>

namespace wg::sim {

class DefaultFloatModes {
 public:
  DefaultFloatModes() {
    // Changing the whole environment would take a twentieth of a small launch's time.
    constexpr uint16_t default_x87_modes = 0x37f;
    uint16_t x87_modes = 0;
    asm volatile("fnstcw %0" : "=m"(x87_modes));
    if (x87_modes == default_x87_modes && (sse_state_ & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK) return;
    std::fegetenv(&before_.emplace());
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatModes(const DefaultFloatModes&) = delete;
  DefaultFloatModes& operator=(const DefaultFloatModes&) = delete;
  ~DefaultFloatModes() {
    if (before_) std::fesetenv(&*before_);
    _mm_setcsr(sse_state_);
  }

 private:
  const uint32_t sse_state_ = _mm_getcsr();
  std::optional<std::fenv_t> before_;
};

}  // namespace wg::sim
