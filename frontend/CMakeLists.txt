breakpath_library(frontend PUBLIC breakpath_support PRIVATE vendor_clang vendor_llvm Threads::Threads
  HEADERS <clang/AST/ASTContext.h> <clang/AST/ExprCXX.h> <clang/AST/RecordLayout.h>
          <clang/AST/StmtCXX.h> <clang/Basic/Builtins.h> <clang/Basic/SourceManager.h>)

# The substitutes are parsed when a program needs them, so their text is part of the library.
file(GLOB substitutes CONFIGURE_DEPENDS substitutes/*.c)
set(substitutes_text "")
foreach(part ${CMAKE_CURRENT_SOURCE_DIR}/substitutes/prelude.inc ${substitutes})
  file(READ ${part} text)
  string(APPEND substitutes_text "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
endforeach()
configure_file(substitutes/text.cpp.in substitutes_text.cpp @ONLY)
target_sources(breakpath_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/substitutes_text.cpp)
