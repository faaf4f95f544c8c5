add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror)

# The library of the current folder, from all of its C++ files, less those that match EXCLUDE.
function(breakpath_library name)
  cmake_parse_arguments(ARG "" "EXCLUDE" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(ARG_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "^${CMAKE_CURRENT_SOURCE_DIR}/(${ARG_EXCLUDE})")
  endif()
  add_library(breakpath_${name} STATIC ${sources})
  target_include_directories(breakpath_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(breakpath_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
