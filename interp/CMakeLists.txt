breakpath_library(interp PUBLIC breakpath_debugger breakpath_solver PRIVATE vendor_llvm HEADERS path.h)
