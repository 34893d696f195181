warpglass_test(nvtx wg_nvtx)
