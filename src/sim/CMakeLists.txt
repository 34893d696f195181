warpglass_library(sim wg_gpu wg_platform wg_ptx)
