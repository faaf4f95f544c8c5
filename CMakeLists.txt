cmake_minimum_required(VERSION 3.25)

include(cmake/Toolchain.cmake)
project(breakpath VERSION 0.1.0 LANGUAGES C CXX ASM)

include(cmake/Dependencies.cmake)
include(cmake/Libraries.cmake)

# A folder may link only those before it.
add_subdirectory(support)
add_subdirectory(solver)
add_subdirectory(taint)
add_subdirectory(debugger)
add_subdirectory(interp)
add_subdirectory(merge)
add_subdirectory(analyzer)
add_subdirectory(juliet-tests)
add_subdirectory(cli)
include(cmake/Install.cmake)

option(BREAKPATH_FUZZ "Link the libFuzzer targets" OFF)
option(BREAKPATH_TESTS "Build the tests" ON)
if(BREAKPATH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
