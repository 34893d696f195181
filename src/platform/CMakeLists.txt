warpglass_library(platform Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(wg_platform SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
warpglass_compile_alone(format.cpp)
