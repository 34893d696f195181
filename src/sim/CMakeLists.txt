warpglass_library(sim wg_platform wg_ptx)
