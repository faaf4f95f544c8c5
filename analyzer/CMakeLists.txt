breakpath_library(analyzer PUBLIC breakpath_suite PRIVATE vendor_llvm Threads::Threads)
