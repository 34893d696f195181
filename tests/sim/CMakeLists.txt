include(${PROJECT_SOURCE_DIR}/cmake/Nvcc.cmake)

warpglass_test(sim wg_sim)
warpglass_nvcc(sim_test optimised.ptx programs/language.cu -ptx)
warpglass_nvcc(sim_test debug.ptx programs/language.cu -ptx -G)
warpglass_nvcc(sim_test fast_math.ptx programs/language.cu -ptx --use_fast_math -arch=sm_90)
