breakpath_library(analyzer PUBLIC breakpath_suite PRIVATE vendor_llvm Threads::Threads)
target_compile_definitions(breakpath_analyzer PUBLIC BREAKPATH_VERSION="${PROJECT_VERSION}")
