add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror)

set(standard_headers
  <algorithm> <array> <chrono> <deque> <filesystem> <functional> <map> <memory> <optional> <ranges>
  <set> <span> <sstream> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/core.h>
  <boost/container/small_vector.hpp>)

# Without a time stamp, a precompiled header is the same each time, and ccache can serve its users.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# The library of the current folder, from all of its C++ files, less those that match EXCLUDE.
# With HEADERS, it precompiles those, and the libraries that come after it use the result too.
function(breakpath_library name)
  cmake_parse_arguments(ARG "" "EXCLUDE" "PUBLIC;PRIVATE;HEADERS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(ARG_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "^${CMAKE_CURRENT_SOURCE_DIR}/(${ARG_EXCLUDE})")
  endif()
  add_library(breakpath_${name} STATIC ${sources})
  target_include_directories(breakpath_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(breakpath_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  if(ARG_HEADERS)
    target_precompile_headers(breakpath_${name} PRIVATE ${standard_headers} ${ARG_HEADERS})
    set_property(GLOBAL PROPERTY breakpath_precompiled breakpath_${name})
  else()
    get_property(precompiled GLOBAL PROPERTY breakpath_precompiled)
    target_precompile_headers(breakpath_${name} REUSE_FROM ${precompiled})
  endif()
endfunction()
