// Each function leaves room for a jump. Outside warpglass it returns CUDA_ERROR_STUB_LIBRARY.
#define DRIVER_FUNCTION(name) \
  extern "C" [[gnu::visibility("default"), gnu::patchable_function_entry(24)]] int name() { return 34; }

#include "driver_functions.inc"
