find_package(SQLite3 REQUIRED)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/solver example)

breakpath_tests(solver breakpath_solver ${Z3_LIBRARY} SQLite::SQLite3)
add_dependencies(solver_tests midpoint)
target_compile_definitions(solver_tests PRIVATE MIDPOINT_EXAMPLE="$<TARGET_FILE:midpoint>")
