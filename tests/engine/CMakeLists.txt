add_library(engine_harness STATIC harness/workspace.cpp harness/annotated_program.cpp)
target_link_libraries(engine_harness PUBLIC breakpath_support vendor_llvm)
target_compile_definitions(engine_harness PRIVATE BREAKPATH_PROGRAM="$<TARGET_FILE:breakpath>")
target_compile_options(engine_harness PUBLIC -O0)
add_dependencies(engine_harness breakpath)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
add_executable(engine_tests ${sources} ../solver/redis_server.cpp)
target_link_libraries(engine_tests PRIVATE test_main engine_harness)
breakpath_compile_quickly(engine_tests)
set_source_files_properties(functions_page_test.cpp PROPERTIES
  COMPILE_DEFINITIONS BREAKPATH_SOURCES="${PROJECT_SOURCE_DIR}")
# A test for each file, so that ctest can spread them over the cores.
foreach(source IN LISTS sources)
  add_test(NAME engine/${source} COMMAND engine_tests --source-file=*/${source})
endforeach()

add_executable(check_programs harness/check_programs.cpp)
target_link_libraries(check_programs PRIVATE engine_harness)
set_target_properties(check_programs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(tests_folder ${PROJECT_SOURCE_DIR}/tests)
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${tests_folder} ${tests_folder}/programs/*.c
     ${tests_folder}/programs/*.cpp)
foreach(program IN LISTS programs)
  add_test(NAME ${program} COMMAND check_programs ${program} WORKING_DIRECTORY ${tests_folder})
endforeach()
