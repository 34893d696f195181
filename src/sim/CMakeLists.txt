warpglass_library(sim wg_platform)
