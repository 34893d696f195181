add_executable(accuracy EXCLUDE_FROM_ALL main.cpp cases.cpp fit.cpp errors.cpp)
target_link_libraries(accuracy PRIVATE wg_sim wg_report)
