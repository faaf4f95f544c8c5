breakpath_tests(install engine_harness breakpath_cli)
target_compile_definitions(install_tests PRIVATE
  BUILD_FOLDER="${PROJECT_BINARY_DIR}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  CMAKE_PROGRAM="${CMAKE_COMMAND}" CPACK_PROGRAM="${CMAKE_CPACK_COMMAND}"
  VERSION="${PROJECT_VERSION}")
