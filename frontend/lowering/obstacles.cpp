#include "frontend/lowering/obstacles.h"

#include <clang/AST/Decl.h>
#include <clang/AST/StmtCXX.h>

#include <utility>
#include <vector>

#include <fmt/core.h>

namespace breakpath::frontend {
namespace {

/// Lowering recurses, and folds each operand anew, so its stack grows with the depth and its time
/// with the square.
constexpr unsigned mostLevels = 4096;

bool isTooDeep(const clang::Stmt* body) {
  std::vector<std::pair<const clang::Stmt*, unsigned>> waiting{{body, 0}};
  while (!waiting.empty()) {
    const auto [code, level] = waiting.back();
    waiting.pop_back();
    if (!code) continue;
    if (level > mostLevels) return true;
    // Each of a row of case labels holds the next, but they are lowered in a loop.
    const unsigned below = level + !llvm::isa<clang::SwitchCase>(code);
    for (const clang::Stmt* child : code->children()) waiting.emplace_back(child, below);
  }
  return false;
}

} // namespace

std::string obstacleIn(const clang::FunctionDecl& function) {
  // Each compiler splits it into several functions, around a frame of its own design.
  if (llvm::isa_and_nonnull<clang::CoroutineBodyStmt>(function.getBody()))
    return "it is a coroutine";
  if (isTooDeep(function.getBody()))
    return fmt::format("its code is nested more than {} levels deep", mostLevels);
  return {};
}

} // namespace breakpath::frontend
