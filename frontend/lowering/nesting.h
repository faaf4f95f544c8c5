#pragma once

namespace clang {
class FunctionDecl;
} // namespace clang

namespace breakpath::frontend {

/// Refuses a body whose tree is too deep. Lowering recurses, and folds each operand anew, so its
/// stack grows with the depth and its time with the square.
void checkNesting(const clang::FunctionDecl& function);

} // namespace breakpath::frontend
