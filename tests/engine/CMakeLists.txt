add_library(engine_harness STATIC harness/workspace.cpp harness/annotated_program.cpp)
target_link_libraries(engine_harness PUBLIC breakpath_support vendor_llvm)
target_compile_definitions(engine_harness PRIVATE BREAKPATH_PROGRAM="$<TARGET_FILE:breakpath>")
target_compile_options(engine_harness PUBLIC -O0)
add_dependencies(engine_harness breakpath)

breakpath_tests(engine engine_harness)

add_executable(check_programs harness/check_programs.cpp)
target_link_libraries(check_programs PRIVATE engine_harness)
set_target_properties(check_programs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A test for each program, so that ctest can spread them over the cores.
set(tests_folder ${PROJECT_SOURCE_DIR}/tests)
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${tests_folder} ${tests_folder}/programs/*.c)
foreach(program IN LISTS programs)
  add_test(NAME ${program} COMMAND check_programs ${program} WORKING_DIRECTORY ${tests_folder})
endforeach()
