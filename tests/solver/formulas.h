// Short ways to write formulas in tests.
#pragma once

#include "solver/solver.h"

#include <string>

namespace breakpath::solver {

struct Formulas {
  Expr byte(const std::string& name) { return context.variable(name, 8); }

  /// Little-endian input bytes, as the interpreter loads them.
  Expr word(const std::string& name, unsigned bytes = 4) {
    Expr result = byte(name + "0");
    for (unsigned i = 1; i < bytes; ++i)
      result = context.concat(byte(name + std::to_string(i)), result);
    return result;
  }

  Expr op(Op op, Expr left, Expr right) { return context.binary(op, left, right); }
  Expr op(Op op, Expr left, int64_t right) {
    return context.binary(op, left, context.constant(right, left.width()));
  }
  Expr no(Expr condition) { return context.unary(Op::Not, condition); }
  Expr zext(Expr operand, unsigned width = 32) {
    return context.convert(Op::ZeroExtend, operand, width);
  }
  Expr sext(Expr operand, unsigned width = 32) {
    return context.convert(Op::SignExtend, operand, width);
  }

  static PathCondition pathOf(const std::vector<Expr>& conditions) {
    PathCondition path;
    for (const Expr condition : conditions) path = path.with(condition);
    return path;
  }

  Context context;
  Evaluator evaluate;
  Cancellation cancellation;
};

} // namespace breakpath::solver
