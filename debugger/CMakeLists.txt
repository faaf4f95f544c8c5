add_subdirectory(runtime)

breakpath_library(debugger EXCLUDE runtime/
  PUBLIC breakpath_support breakpath_frontend
  PRIVATE vendor_llvm vendor_lldb fmt::fmt Threads::Threads)
add_dependencies(breakpath_debugger breakpath-runtime breakpath-replay)
set_source_files_properties(launch/runtime_library.cpp PROPERTIES
  COMPILE_DEFINITIONS BREAKPATH_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
