breakpath_tests(juliet engine_harness breakpath_juliet)
target_compile_definitions(juliet_tests PRIVATE JULIET_TESTS="${PROJECT_SOURCE_DIR}/juliet-tests")
