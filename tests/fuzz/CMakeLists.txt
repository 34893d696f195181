# These link only in the preset `fuzz`, which scripts/fuzz uses.
foreach(reader records elf fatbin ptx)
  add_executable(fuzz_${reader} EXCLUDE_FROM_ALL readers.cpp)
  target_compile_definitions(fuzz_${reader} PRIVATE READER=read_${reader})
  target_link_libraries(fuzz_${reader} PRIVATE wg_report wg_binary wg_ptx)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()

foreach(importer ncu_report ncu_csv nvprof nsys pytorch)
  add_executable(fuzz_${importer} EXCLUDE_FROM_ALL importers.cpp)
  target_link_libraries(fuzz_${importer} PRIVATE wg_import)
  target_link_options(fuzz_${importer} PRIVATE -fsanitize=fuzzer)
endforeach()
