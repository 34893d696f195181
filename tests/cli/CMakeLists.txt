include(${PROJECT_SOURCE_DIR}/cmake/Nvcc.cmake)
find_package(nlohmann_json REQUIRED)
warpglass_test(cli wg_run nlohmann_json::nlohmann_json)
add_dependencies(cli_test products fake_gpu static_wrapper)
target_compile_definitions(cli_test PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}")

warpglass_nvcc(cli_test steps programs/steps.cu -lineinfo)
warpglass_nvcc(cli_test endings programs/endings.cu)
warpglass_nvcc(cli_test sanitized_steps programs/steps.cu -Xcompiler=-fsanitize=address)
find_path(CUBLAS_FOLDER libcublas.so HINTS ${CUDA_ROOT} PATH_SUFFIXES lib64 lib targets/x86_64-linux/lib REQUIRED)
warpglass_nvcc(cli_test lacking programs/lacking.cu -lcublas -lcuda -Xlinker=-rpath=${CUBLAS_FOLDER})
foreach(example transpose kernel_advice matrix_product program_advice)
  warpglass_nvcc(cli_test ${example} ../../examples/${example}.cu -lineinfo)
endforeach()

add_executable(static_wrapper programs/static_wrapper.c)
target_link_options(static_wrapper PRIVATE -static)

find_file(DRIVER_STUB libcuda.so HINTS ${CUDA_ROOT} PATH_SUFFIXES lib64/stubs lib/stubs targets/x86_64-linux/lib/stubs
          NO_DEFAULT_PATH)
target_compile_definitions(cli_test PRIVATE DRIVER_STUB="${DRIVER_STUB}")
