warpglass_library(gpu wg_platform cuda_headers)
warpglass_embed(wg_gpu ${PROJECT_SOURCE_DIR}/data/gpus.tsv gpus)
