breakpath_library(support PUBLIC fmt::fmt Boost::headers HEADERS <chrono>)
