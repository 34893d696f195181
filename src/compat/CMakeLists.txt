warpglass_library(compat wg_output wg_import)
