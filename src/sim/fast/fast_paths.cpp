// Highway includes this file again for each instruction set, and with it the -inl.h files beside it.
#include "sim/fast/fast_paths.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "sim/exec/access.h"
#include "sim/exec/windows.h"
#include "sim/exec/worker.h"
#include "sim/ops/collectives.h"
#include "sim/ops/load_store.h"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_IS_DEBUG_BUILD 0  // Its assertions are in its shared library.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/fast/fast_paths.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET == HWY_AVX2
HWY_BEFORE_NAMESPACE();
// Each builds on those before it.
// clang-format off
#include "sim/fast/rows-inl.h"
#include "sim/fast/halves-inl.h"
#include "sim/fast/shuffles-inl.h"
#include "sim/fast/addresses-inl.h"
#include "sim/fast/traffic-inl.h"
#include "sim/fast/queues-inl.h"
#include "sim/fast/placements-inl.h"
#include "sim/fast/movers-inl.h"
#include "sim/fast/groups-inl.h"
#include "sim/fast/locals-inl.h"
#include "sim/fast/transfers-inl.h"
#include "sim/fast/transfer_paths-inl.h"
// clang-format on
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace wg::sim {

const FastPathIndex& fast_paths_of([[maybe_unused]] FastPaths level) {
  // Never destroyed: a program may launch kernels from its own destructors.
#if HWY_ARCH_X86
  if (level == FastPaths::avx2) {
    static const FastPathIndex& index = *new FastPathIndex(N_AVX2::index_fast_paths());
    return index;
  }
#endif
  static const FastPathIndex& none = *new FastPathIndex;
  return none;
}

QuickLocator find_quick_locator([[maybe_unused]] FastPaths level) {
#if HWY_ARCH_X86
  if (level == FastPaths::avx2) return N_AVX2::locate_by_pattern;
#endif
  return nullptr;
}

FastPaths best_fast_paths() {
#if HWY_ARCH_X86
  __builtin_cpu_init();  // A launch may come before the constructor that does this.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    return FastPaths::avx2;
  }
#endif
  return FastPaths::none;
}

Handler find_fast_path(FastPaths level, const ptx::Form& form) {
  const FastPathIndex& index = fast_paths_of(level);
  const auto found = index.find(form);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace wg::sim
#endif
