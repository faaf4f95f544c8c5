// Arithmetic, comparisons and conversions on numbers, as x86-64 does them.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// From Add to LessEqual, on words of `node.type`, with no check. Unary ones ignore `right`.
Term operationFormula(const ir::Node& node, Term left, Term right);
Term conversionFormula(Term operand, ir::Type from, ir::Type to);
/// When a division or remainder traps for its divisor alone.
Term dividesByZero(Term divisor);

/// `result` was computed from values that are unset for the inputs that meet `when`. It may fork.
void markUnset(ExecutionContext& path, Value& result, Term when);

/// Checks divisions.
Value operate(ExecutionContext& path, const ir::Node& node, const Value& left, const Value& right);
Value convert(ExecutionContext& path, const Value& operand, ir::Type from, ir::Type to);

} // namespace breakpath::interp
