// Bodies that Clang parses, but that the lowering cannot take.
#pragma once

#include <string>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace breakpath::frontend {

/// As in "it is a coroutine". Empty if the body can be lowered.
std::string obstacleIn(const clang::FunctionDecl& function);

} // namespace breakpath::frontend
