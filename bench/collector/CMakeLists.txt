warpglass_benchmark(collector wg_binary wg_cupti wg_nvtx $<TARGET_OBJECTS:warpglass-gpu>)
add_dependencies(collector_bench warpglass-gpu)
