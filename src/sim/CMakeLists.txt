warpglass_library(sim wg_metrics wg_gpu wg_platform wg_ptx)

# Only Highway's headers are used: its shared library must not enter the user's process.
find_path(HIGHWAY_INCLUDE hwy/highway.h REQUIRED)
target_include_directories(wg_sim SYSTEM PRIVATE ${HIGHWAY_INCLUDE})
find_path(XBYAK_INCLUDE xbyak/xbyak.h REQUIRED)
target_include_directories(wg_sim SYSTEM PRIVATE ${XBYAK_INCLUDE})
warpglass_compile_alone(fast/fast_paths.cpp ops/matrix_sums.cpp)
# GCC would finish one sum before it starts the next, so that none overlap and all operands spill.
set_source_files_properties(ops/matrix_sums.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
# A multiplication and an addition must round twice where PTX says so.
target_compile_options(wg_sim PRIVATE -ffp-contract=off)
# With these, the compiler makes vector code of loops over a warp's lanes. They change no result.
target_compile_options(wg_sim PRIVATE -fno-trapping-math -fno-math-errno $<$<CONFIG:Release>:-O3>)
# Some comparisons avoid branches on purpose.
target_compile_options(wg_sim PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical>)
# Checks on each of Highway's inlined temporaries would take many minutes to compile. Addresses are still checked.
set_source_files_properties(fast/fast_paths.cpp PROPERTIES
                            COMPILE_OPTIONS "-O2;-fno-sanitize=undefined;-fno-sanitize-address-use-after-scope")
