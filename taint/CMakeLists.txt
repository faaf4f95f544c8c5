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
