warpglass_test(gpu wg_gpu)
