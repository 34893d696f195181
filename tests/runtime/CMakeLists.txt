include(${PROJECT_SOURCE_DIR}/cmake/Nvcc.cmake)
warpglass_test(runtime wg_analysis wg_sim)
add_dependencies(runtime_test products)

find_path(CUDART_FOLDER libcudart.so HINTS ${CUDA_ROOT} PATH_SUFFIXES lib64 lib targets/x86_64-linux/lib REQUIRED)
set(shared_runtime -cudart shared -Xlinker=-rpath=${CUDART_FOLDER})

warpglass_nvcc(runtime_test memory programs/memory.cu)
warpglass_nvcc(runtime_test streams programs/streams.cu)
warpglass_nvcc(runtime_test graphs programs/graphs.cu)
warpglass_nvcc(runtime_test changing_counts programs/changing_counts.cu)
warpglass_nvcc(runtime_test textures programs/textures.cu --extended-lambda)
warpglass_nvcc(runtime_test launches programs/launches.cu -lineinfo)
warpglass_nvcc(runtime_test hopper programs/hopper.cu -arch=sm_90 -rdc=true)
warpglass_nvcc(runtime_test processes programs/processes.cu ${shared_runtime} --default-stream per-thread)
warpglass_nvcc(runtime_test unwritten programs/unwritten.cu -lineinfo -arch=sm_80)
warpglass_nvcc(runtime_test unwritten_debug programs/unwritten.cu -G -arch=sm_80)
warpglass_nvcc(runtime_test wrong_memory programs/wrong_memory.cu -lineinfo -g)

add_executable(plugin_host programs/plugin_host.cpp)
warpglass_nvcc(plugin_host libfill.so programs/fill.cu -shared -Xcompiler=-fPIC -Xlinker=-soname=libfill.so)
warpglass_nvcc(plugin_host libplugin.so programs/fill.cu -shared -Xcompiler=-fPIC -arch=sm_75 -rdc=true)
# Like a closed library, it holds a stripped runtime.
warpglass_nvcc(plugin_host libnppc.so programs/fill.cu -shared -Xcompiler=-fPIC -DCLOSED -Xlinker=-s)
target_link_libraries(plugin_host PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libfill.so ${CMAKE_DL_LIBS})

warpglass_nvcc(runtime_test stripped programs/fill.cu -DMAIN -Xlinker=-s)
warpglass_nvcc(runtime_test without_ptx programs/fill.cu -DMAIN -gencode=arch=compute_86,code=sm_86)
warpglass_nvcc(runtime_test debug_sm_80 programs/fill.cu -DMAIN -G -arch=sm_80)

set(only_sm_86 -gencode=arch=compute_86,code=sm_86)
warpglass_nvcc(runtime_test lines_ptx programs/lines.cu -lineinfo -arch=sm_86)
warpglass_nvcc(runtime_test lines_sm_86 programs/lines.cu -lineinfo ${only_sm_86})
warpglass_nvcc(runtime_test lines_debug programs/lines.cu -G ${only_sm_86})
warpglass_nvcc(runtime_test lines_callee.o programs/lines_callee.cu -lineinfo -dc ${only_sm_86})
warpglass_nvcc(runtime_test lines_rdc programs/lines.cu lines_callee.o -lineinfo -rdc=true ${only_sm_86})
# These are of an older generation than the default GPU for code that is loaded at run time.
warpglass_nvcc(runtime_test lines_callee.cubin programs/lines_callee.cu -lineinfo -cubin -rdc=true -arch=sm_75)
warpglass_nvcc(runtime_test lines.cubin programs/lines.cu -lineinfo -cubin -rdc=true -arch=sm_75)
warpglass_nvcc(runtime_test lines_linked.cubin programs/lines.cu lines_callee.cubin -lineinfo -dlink -cubin -rdc=true
               -arch=sm_75)

add_dependencies(runtime_test simulated_driver)
warpglass_nvcc(runtime_test virtual_memory programs/virtual_memory.cu -lineinfo -L$<TARGET_FILE_DIR:simulated_driver> -lcuda)
warpglass_nvcc(runtime_test capture programs/capture.cu -L$<TARGET_FILE_DIR:simulated_driver> -lcuda)

add_executable(driver programs/driver.cpp)
target_compile_options(driver PRIVATE -O0)
target_link_libraries(driver PRIVATE simulated_driver cuda_headers ${CMAKE_DL_LIBS})
set_target_properties(driver PROPERTIES SKIP_BUILD_RPATH ON)
add_dependencies(runtime_test driver plugin_host)

add_test(NAME runtime.ListOfCallsIsCurrent COMMAND ${PROJECT_SOURCE_DIR}/scripts/list_simulated_calls.py --check)
