// Operations on words whose bits are decision diagrams. BuDDy's own vectors have no signed
// operations, multiply to double width, and do not define division by zero.
#pragma once

#include "solver/expr.h"

#include <bdd.h>
#include <vector>

namespace breakpath::solver {

/// The least significant bit first.
using Word = std::vector<bdd>;

/// The word of a constant, or of an integer operation on these operands.
Word applyToWords(Expr expr, const Word& first, const Word& second, const Word& third);

} // namespace breakpath::solver
