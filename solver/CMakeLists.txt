find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
find_library(CADICAL_LIBRARY cadical REQUIRED)
find_library(HIREDIS_LIBRARY hiredis REQUIRED)
find_library(BUDDY_LIBRARY bdd REQUIRED)

breakpath_library(solver
  PUBLIC breakpath_support Boost::headers
  PRIVATE ${Z3_LIBRARY} ${CADICAL_LIBRARY} ${HIREDIS_LIBRARY} ${BUDDY_LIBRARY} OpenSSL::Crypto
          SQLite::SQLite3 Threads::Threads)
