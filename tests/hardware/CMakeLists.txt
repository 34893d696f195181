add_test(NAME recordings.replay COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/checks/recordings.py
                                        $<TARGET_FILE:warpglass> ${PROJECT_SOURCE_DIR}/tests/recordings)
set_tests_properties(recordings.replay PROPERTIES SKIP_RETURN_CODE 77)
