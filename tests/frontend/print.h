// A function's nodes as text, for tests and debugging.
//
//   3: r1 = LoadLocal i32 seat
//   4: r2 = Convert i64 r1 from i32
#pragma once

#include "frontend/program.h"

#include <string>

namespace breakpath::ir {

/// Such as `i32`, `u1`, `f64`, `ptr` or `void`.
std::string print(Type type);

/// One node, without its number.
std::string print(const Program& program, const Function& function, const Node& node);

/// Each node on a line of its own, after its number.
std::string print(const Program& program, const Function& function);

} // namespace breakpath::ir
