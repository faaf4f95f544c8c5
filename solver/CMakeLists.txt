find_library(Z3_LIBRARY z3 REQUIRED)

breakpath_library(solver PUBLIC breakpath_support PRIVATE ${Z3_LIBRARY} Threads::Threads)
