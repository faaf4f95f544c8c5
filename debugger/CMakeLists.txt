add_subdirectory(runtime)

# It must be the one that LLDB is linked with, and not one that comes first on PATH.
set(Python3_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that LLDB uses")
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Embed)

breakpath_library(debugger EXCLUDE runtime/
  PUBLIC breakpath_support breakpath_frontend
  PRIVATE vendor_llvm vendor_lldb Python3::Python fmt::fmt Threads::Threads)
add_dependencies(breakpath_debugger breakpath-runtime breakpath-replay)
set_source_files_properties(launch/runtime_library.cpp PROPERTIES
  COMPILE_DEFINITIONS BREAKPATH_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
set_source_files_properties(process/python.cpp PROPERTIES
  COMPILE_DEFINITIONS BREAKPATH_PYTHON="${Python3_EXECUTABLE}")
