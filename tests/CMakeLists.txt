find_package(doctest REQUIRED)

add_library(test_main STATIC main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest breakpath_support)

# One test program from the C++ files of the current folder.
function(breakpath_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_main ${ARGN})
  # Tests spend their time in the product, so they are built for a quick compile.
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

add_subdirectory(support)
add_subdirectory(solver)
add_subdirectory(taint)
add_subdirectory(debugger)
add_subdirectory(engine)
add_subdirectory(merge)
add_subdirectory(update)
add_subdirectory(models)
