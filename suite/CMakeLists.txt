breakpath_library(suite PUBLIC breakpath_merge PRIVATE vendor_llvm)
