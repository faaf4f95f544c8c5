breakpath_library(debugger EXCLUDE runtime/
  PUBLIC breakpath_support breakpath_taint
  PRIVATE vendor_llvm vendor_lldb fmt::fmt Threads::Threads)
