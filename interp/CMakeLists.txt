breakpath_library(interp PUBLIC breakpath_debugger breakpath_solver breakpath_taint
  PRIVATE vendor_llvm HEADERS semantics/context/execution_context.h)
