breakpath_tests(faults engine_harness)
target_compile_definitions(faults_tests PRIVATE PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs")
