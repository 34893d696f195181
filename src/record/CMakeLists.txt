warpglass_library(record wg_platform)
