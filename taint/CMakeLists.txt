breakpath_library(taint PUBLIC breakpath_frontend PRIVATE vendor_llvm HEADERS ../frontend/program.h)
