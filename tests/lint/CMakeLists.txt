find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME lint/layers COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
