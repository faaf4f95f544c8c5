#include "frontend/lowering/nesting.h"

#include "support/error.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>

#include <utility>
#include <vector>

#include <fmt/core.h>

namespace breakpath::frontend {

void checkNesting(const clang::FunctionDecl& function) {
  constexpr unsigned mostLevels = 4096;
  std::vector<std::pair<const clang::Stmt*, unsigned>> waiting{{function.getBody(), 0}};
  while (!waiting.empty()) {
    const auto [code, level] = waiting.back();
    waiting.pop_back();
    if (!code) continue;
    if (level > mostLevels) {
      const clang::SourceManager& sources = function.getASTContext().getSourceManager();
      throw UserError(fmt::format("{}: `{}` has code that is nested more than {} levels deep",
                                  function.getLocation().printToString(sources),
                                  function.getNameAsString(), mostLevels),
                      "split it, or compile its file with -O1, so that it runs natively");
    }
    // Each of a row of case labels holds the next, but they are lowered in a loop.
    const unsigned below = level + !llvm::isa<clang::SwitchCase>(code);
    for (const clang::Stmt* child : code->children()) waiting.emplace_back(child, below);
  }
}

} // namespace breakpath::frontend
