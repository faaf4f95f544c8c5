breakpath_tests(report engine_harness breakpath_analyzer)

# Debian's modules belong to Debian's Python, which need not be the first on PATH.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(name page explaining sarif)
  add_test(NAME report/${name}
           COMMAND ${CMAKE_COMMAND} -E env BREAKPATH=$<TARGET_FILE:breakpath>
                   ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
endforeach()
