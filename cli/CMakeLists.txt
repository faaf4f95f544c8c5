find_package(CLI11 REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)

breakpath_library(cli EXCLUDE main.cpp PUBLIC breakpath_juliet
                  PRIVATE CLI11::CLI11 vendor_llvm ${EDIT_LIBRARY})
target_compile_definitions(breakpath_cli PRIVATE BREAKPATH_VERSION="${PROJECT_VERSION}")
include(report/Page.cmake)

add_executable(breakpath main.cpp)
target_link_libraries(breakpath PRIVATE breakpath_cli)
set_target_properties(breakpath PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
