warpglass_test(analysis wg_output)
