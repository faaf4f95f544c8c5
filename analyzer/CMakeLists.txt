breakpath_library(analyzer PUBLIC breakpath_interp PRIVATE vendor_llvm Threads::Threads)
