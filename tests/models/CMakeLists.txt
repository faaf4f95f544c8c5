breakpath_tests(models engine_harness breakpath_interp)
target_compile_definitions(models_tests PRIVATE BREAKPATH_SOURCES="${PROJECT_SOURCE_DIR}")
