breakpath_library(juliet EXCLUDE suite/ PUBLIC breakpath_analyzer PRIVATE vendor_llvm)
