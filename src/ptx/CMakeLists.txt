warpglass_library(ptx wg_platform)
