warpglass_library(analysis wg_report wg_gpu)
warpglass_embed(wg_analysis ${PROJECT_SOURCE_DIR}/data/metrics.tsv metrics)

# The names of CUDA's error codes, as initialisers {code, "name"}.
function(embed_error_names header prefix name)
  file(STRINGS ${CUDA_INCLUDE}/${header} lines REGEX "^ *${prefix}[A-Za-z0-9_]+ *= *[0-9]+")
  list(TRANSFORM lines REPLACE "^ *([A-Za-z0-9_]+) *= *([0-9]+).*" "{\\2, \"\\1\"},")
  list(JOIN lines "\n" text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "@text@\n" @ONLY)
endfunction()
embed_error_names(driver_types.h cudaError runtime_errors)
embed_error_names(cuda.h CUDA_ERROR_ driver_errors)
