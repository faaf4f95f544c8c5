breakpath_library(report PUBLIC breakpath_analyzer PRIVATE vendor_llvm)
include(html/Page.cmake)
