// Even at -O0, GCC simplifies an expression as if signed arithmetic never overflowed:
//
//   a + 1 > a      is 1           a + 100 < 50   is a < -50      a * 2 / 2   is a
//
// To predict its binaries, the lowering does the same. The rules are the common ones, as GCC 12's
// dumps show them. The operands' own nodes stay, so the check for overflow still sees them.
#pragma once

#include "frontend/lowering/builder.h"

namespace breakpath::frontend {

/// Appends `a OP b`, or what GCC makes of it.
Register foldLikeGcc(Builder& builder, Op op, Register a, Register b);

} // namespace breakpath::frontend
