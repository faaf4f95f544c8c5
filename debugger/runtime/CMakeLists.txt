# The libraries that are preloaded into the user's program. They need nothing but the C library, and
# are never built with a sanitizer of ours.
string(REGEX REPLACE "-f(no-)?sanitize[^ ]*|--coverage" "" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")
string(REGEX REPLACE "-f(no-)?sanitize[^ ]*|--coverage" "" CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-O2 -U_FORTIFY_SOURCE
  "$<$<COMPILE_LANGUAGE:CXX>:-fvisibility=hidden;-fno-exceptions;-fno-rtti;-fno-builtin>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-omit-frame-pointer;-fno-stack-protector>")

add_library(runtime_common OBJECT
  clock.cpp descriptors.cpp files.cpp filter.cpp harness.cpp inputs.cpp overlay.cpp own_files.cpp sockets.cpp strings.cpp
  signals.cpp start.cpp system_calls.cpp stubs.S)

# The names of system calls, for messages, from the C library's own list.
find_file(SYSTEM_CALLS_HEADER bits/syscall.h REQUIRED)
file(STRINGS ${SYSTEM_CALLS_HEADER} system_calls REGEX "^# *define SYS_")
string(REGEX REPLACE "# *define SYS_([A-Za-z0-9_]+)[^;]*;?"
  "#ifdef __NR_\\1\n{__NR_\\1, \"\\1\"},\n#endif\n" system_calls "${system_calls}")
file(CONFIGURE OUTPUT system_call_names.inc CONTENT "${system_calls}")
target_include_directories(runtime_common PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

function(breakpath_preloaded name)
  add_library(${name} MODULE ${ARGN} $<TARGET_OBJECTS:runtime_common>)
  set_target_properties(${name} PROPERTIES
    LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_options(${name} PRIVATE LINKER:-z,now,-z,defs,-Bsymbolic-functions)
  install(TARGETS ${name} DESTINATION lib/breakpath)
endfunction()

breakpath_preloaded(breakpath-runtime allocator.cpp debugged.cpp looks.cpp predictable.cpp resume.S)
# The constructors of the user's libraries must run under the debugger too.
target_link_options(breakpath-runtime PRIVATE LINKER:-z,initfirst)
# This one defines no malloc, which would come before a sanitizer's.
breakpath_preloaded(breakpath-replay fork_server.cpp fuzzed.cpp replayed.cpp)

# It holds the two engines, so that users need neither, and linking the program to it is quick.
file(GLOB engines ${BREAKPATH_LLVM_ROOT}/lib/clang/19/lib/linux/libclang_rt.asan-x86_64.a
                  ${BREAKPATH_LLVM_ROOT}/lib/clang/19/lib/linux/libclang_rt.asan_cxx-x86_64.a
                  ${BREAKPATH_LLVM_ROOT}/lib/clang/19/lib/linux/libclang_rt.fuzzer_no_main-x86_64.a)
if(NOT engines)
  message(FATAL_ERROR "libFuzzer and AddressSanitizer are missing: install libclang-rt-19-dev")
endif()
add_executable(breakpath-fuzzer fuzzer/large_blocks.cpp fuzzer/main.cpp fuzzer/snapshot.cpp)
set_target_properties(breakpath-fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The scan of the edge counters after each run must be vectorized.
target_compile_options(breakpath-fuzzer PRIVATE -O3)
target_link_options(breakpath-fuzzer PRIVATE -pie LINKER:--export-dynamic,--no-as-needed)
target_link_libraries(breakpath-fuzzer PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${engines}>" resolv m)
add_dependencies(breakpath-replay breakpath-fuzzer)
install(TARGETS breakpath-fuzzer DESTINATION lib/breakpath)

# What a harness is built with.
add_library(breakpath-harness MODULE harness_stubs.c)
set_target_properties(breakpath-harness PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(breakpath-replay breakpath-harness)
install(TARGETS breakpath-harness DESTINATION lib/breakpath)
foreach(file include/klee/klee.h include/breakpath/fuzzer_main.c)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/${file} COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION lib/breakpath)
