include(${PROJECT_SOURCE_DIR}/cmake/Nvcc.cmake)

warpglass_benchmark(simulator wg_sim)
warpglass_nvcc(simulator_bench kernels.ptx kernels.cu -ptx -arch=sm_86)
target_compile_definitions(simulator_bench PRIVATE KERNELS_PTX="${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx")
target_compile_options(simulator_bench PRIVATE -O3 -march=native)
