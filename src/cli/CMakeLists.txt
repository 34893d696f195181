find_package(CLI11 REQUIRED)

warpglass_glob_sources()
add_executable(warpglass ${sources})
target_compile_definitions(warpglass PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}"
                                             WARPGLASS_GUEST_DIR="${WARPGLASS_GUEST_DIR}")
target_link_libraries(warpglass PRIVATE wg_output wg_import wg_binary wg_cupti cuda_headers CLI11::CLI11)
target_link_options(warpglass PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(products warpglass)
install(TARGETS warpglass RUNTIME DESTINATION bin)

# CLI11 takes a long time to optimise, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
