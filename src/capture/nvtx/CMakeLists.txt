warpglass_library(nvtx wg_record cuda_headers)
warpglass_compile_alone(injection.cpp)
