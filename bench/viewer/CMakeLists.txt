warpglass_benchmark(viewer wg_report)
