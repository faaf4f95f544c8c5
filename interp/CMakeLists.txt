breakpath_library(interp PUBLIC breakpath_debugger breakpath_solver Boost::headers
                  PRIVATE vendor_llvm)
target_precompile_headers(breakpath_interp PRIVATE
  <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional> <set> <span> <string>
  <unordered_map> <variant> <vector> <boost/container/small_vector.hpp> <fmt/core.h>)
