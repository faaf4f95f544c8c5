# Apart, so that Clang's headers are precompiled for it alone.
file(GLOB_RECURSE frontend CONFIGURE_DEPENDS frontend/*.cpp)
add_library(taint_frontend OBJECT ${frontend})
target_link_libraries(taint_frontend PRIVATE breakpath_support vendor_clang vendor_llvm)
target_precompile_headers(taint_frontend PRIVATE ${standard_headers}
  <clang/AST/ASTContext.h> <clang/AST/ExprCXX.h> <clang/AST/RecordLayout.h> <clang/AST/StmtCXX.h>
  <clang/Basic/Builtins.h> <clang/Basic/SourceManager.h>)

breakpath_library(taint EXCLUDE frontend/
  PUBLIC breakpath_support PRIVATE vendor_clang vendor_llvm Threads::Threads HEADERS program.h)
target_sources(breakpath_taint PRIVATE $<TARGET_OBJECTS:taint_frontend>)

# The substitutes are parsed when a program needs them, so their text is part of the library.
file(GLOB substitutes CONFIGURE_DEPENDS substitutes/*.c)
set(substitutes_text "")
foreach(part ${CMAKE_CURRENT_SOURCE_DIR}/substitutes/prelude.inc ${substitutes})
  file(READ ${part} text)
  string(APPEND substitutes_text "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
endforeach()
configure_file(substitutes/text.cpp.in substitutes_text.cpp @ONLY)
target_sources(breakpath_taint PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/substitutes_text.cpp)
