breakpath_library(report PUBLIC breakpath_analyzer PRIVATE vendor_llvm)
target_compile_definitions(breakpath_report PUBLIC BREAKPATH_VERSION="${PROJECT_VERSION}")
include(html/Page.cmake)
