include_guard()

# warpglass_nvcc(TARGET OUTPUT SOURCE FLAG...): builds OUTPUT in this folder of the build tree before TARGET, with nvcc
# as a user would run it. FLAG may name an earlier OUTPUT, to link it.
function(warpglass_nvcc target output source)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${output})
  get_directory_property(earlier WARPGLASS_NVCC_OUTPUTS)
  set(linked)
  foreach(flag IN LISTS ARGN)
    if(flag IN_LIST earlier)
      list(APPEND linked ${CMAKE_CURRENT_BINARY_DIR}/${flag})
    endif()
  endforeach()
  file(GLOB headers ${CMAKE_CURRENT_SOURCE_DIR}/programs/*.h)
  add_custom_command(OUTPUT ${path} DEPENDS ${source} ${headers} ${linked} VERBATIM
                     COMMAND ${NVCC} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output} ${ARGN})
  target_sources(${target} PRIVATE ${path})
  set_source_files_properties(${path} PROPERTIES HEADER_FILE_ONLY ON)
  set_property(DIRECTORY APPEND PROPERTY WARPGLASS_NVCC_OUTPUTS ${output})
endfunction()
