breakpath_library(taint PUBLIC breakpath_support
                  PRIVATE vendor_clang vendor_llvm Boost::headers Threads::Threads)
