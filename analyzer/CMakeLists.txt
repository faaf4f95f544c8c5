breakpath_library(analyzer PUBLIC breakpath_merge PRIVATE vendor_llvm Threads::Threads)
