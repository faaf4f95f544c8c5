# Compiled in any case, so that they keep up with the readers and the lint covers them.
set(fuzzers test suite ktest store)
foreach(name IN LISTS fuzzers)
  add_library(${name}_fuzz_target OBJECT ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzz_target PRIVATE breakpath_analyzer)
  target_compile_options(${name}_fuzz_target PRIVATE -O0)
endforeach()
if(NOT BREAKPATH_FUZZ)
  return()
endif()

# Only these files are instrumented. The linker takes them before their twins in the libraries.
set(readers
  suite/encoding/json.cpp suite/files/ktest.cpp suite/encoding/lines.cpp
  suite/files/progress.cpp suite/files/records.cpp suite/files/report_reader.cpp
  suite/test.cpp suite/coverage.cpp suite/report_data.cpp
  suite/execution_tree.cpp solver/layers/store_layer.cpp solver/stores/record.cpp support/text.cpp)
list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(instrumented_readers OBJECT ${readers})
target_link_libraries(instrumented_readers PUBLIC breakpath_analyzer vendor_llvm)
target_compile_options(instrumented_readers PRIVATE -O0 -gline-tables-only -D_GLIBCXX_ASSERTIONS
                       -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)

foreach(name IN LISTS fuzzers)
  add_executable(${name}_fuzzer $<TARGET_OBJECTS:${name}_fuzz_target>)
  target_link_libraries(${name}_fuzzer PRIVATE instrumented_readers)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
endforeach()
