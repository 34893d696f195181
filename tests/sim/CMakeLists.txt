warpglass_test(sim wg_sim)
