find_package(CLI11 REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)

breakpath_library(cli EXCLUDE main.cpp PUBLIC breakpath_analyzer breakpath_step breakpath_report
                  PRIVATE breakpath_juliet CLI11::CLI11 vendor_llvm ${EDIT_LIBRARY})

add_executable(breakpath main.cpp)
target_link_libraries(breakpath PRIVATE breakpath_cli)
# Forking paths and solving allocate all the time. A sanitizer brings its own allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
  target_link_libraries(breakpath PRIVATE ${MIMALLOC_LIBRARY})
endif()
set_target_properties(breakpath PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
