find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)

# LLVM, Clang and LLDB are linked as shared libraries: libLLVM brings Debian's Z3, and a second
# copy of either would clash. llvm-config's flags are avoided, as they turn exceptions off.
set(BREAKPATH_LLVM_ROOT /usr/lib/llvm-19 CACHE PATH "Where LLVM, Clang and LLDB 19 are installed")

function(breakpath_import_llvm name)
  find_library(${name}_LIBRARY NAMES ${ARGN} HINTS ${BREAKPATH_LLVM_ROOT}/lib REQUIRED)
  add_library(${name} INTERFACE IMPORTED)
  target_include_directories(${name} SYSTEM INTERFACE ${BREAKPATH_LLVM_ROOT}/include)
  target_link_libraries(${name} INTERFACE ${${name}_LIBRARY})
  target_compile_definitions(${name} INTERFACE BREAKPATH_LLVM_ROOT="${BREAKPATH_LLVM_ROOT}")
endfunction()

breakpath_import_llvm(vendor_llvm LLVM-19)
breakpath_import_llvm(vendor_clang clang-cpp)
breakpath_import_llvm(vendor_lldb lldb-19)
