add_executable(midpoint midpoint.cpp)
target_link_libraries(midpoint PRIVATE breakpath_solver)
