warpglass_library(analysis wg_report wg_gpu)
warpglass_embed(wg_analysis ${PROJECT_SOURCE_DIR}/data/metrics.tsv metrics)
warpglass_embed_errors(wg_analysis driver_types.h cudaError runtime_errors)
warpglass_embed_errors(wg_analysis cuda.h CUDA_ERROR_ driver_errors)
