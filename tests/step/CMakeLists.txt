# The fuzz target is among these, so that it is linted, and run on mutations of some lines.
breakpath_tests(step engine_harness breakpath_step)

# pexpect belongs to Debian's Python, which need not be the first on PATH.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME step/terminal
         COMMAND ${CMAKE_COMMAND} -E env BREAKPATH=$<TARGET_FILE:breakpath>
                 ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/terminal_test.py)

if(BREAKPATH_FUZZ)
  set(parsers commands.cpp command_table.cpp syntax.cpp tokens.cpp)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/step/syntax/)
  add_executable(fuzz_prompt fuzz_prompt.cpp ${parsers})
  target_link_libraries(fuzz_prompt PRIVATE breakpath_support vendor_llvm)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_prompt PRIVATE -O1 -g ${sanitizers})
  target_link_options(fuzz_prompt PRIVATE ${sanitizers})
endif()
