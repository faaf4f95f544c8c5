breakpath_tests(update program_generator engine_harness breakpath_analyzer)
target_compile_definitions(update_tests PRIVATE SOURCES="${PROJECT_SOURCE_DIR}")

add_test(NAME slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm $<TARGET_FILE:breakpath>)
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77)
