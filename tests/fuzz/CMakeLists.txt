# These link only in the preset `fuzz`, which scripts/fuzz uses.
foreach(reader records elf pe pdb fatbin ptx)
  add_executable(fuzz_${reader} EXCLUDE_FROM_ALL readers.cpp)
  target_include_directories(fuzz_${reader} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(fuzz_${reader} PRIVATE READER=read_${reader})
  target_link_libraries(fuzz_${reader} PRIVATE wg_report wg_binary wg_ptx)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()

add_executable(windows_seeds EXCLUDE_FROM_ALL windows_seeds.cpp)
target_include_directories(windows_seeds PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(windows_seeds PRIVATE wg_platform)

foreach(importer ncu_report ncu_csv ncu_text nvprof nvprof_log nsys nsys_report pytorch zstd)
  add_executable(fuzz_${importer} EXCLUDE_FROM_ALL importers.cpp)
  target_link_libraries(fuzz_${importer} PRIVATE wg_import)
  target_link_options(fuzz_${importer} PRIVATE -fsanitize=fuzzer)
endforeach()
