warpglass_library(nvtx wg_record cuda_headers)
