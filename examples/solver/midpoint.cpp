// Uses breakpath's solver as a library, to examine the midpoint of a binary search.
//
//   midpoint [STORE...]
#include "solver/counter.h"
#include "solver/solver.h"

#include <iostream>

using namespace breakpath;
using namespace breakpath::solver;

static void examineMidpoints(const SolverOptions& options) {
  Context context;
  const Expr low = context.variable("low", 32);
  const Expr high = context.variable("high", 32);
  const Expr two = context.constant(2, 32);
  const PathCondition path = PathCondition().with(context.binary(Op::ULessEqual, low, high));

  const Cancellation never;
  Solver solver(context, options, never);
  Counter counter(context, options, never);

  const auto examine = [&](const char* formula, Expr middle) {
    const Expr isTooLow = context.binary(Op::ULess, middle, low);
    // The empty model, in which all is zero, satisfies the path.
    const Answer answer = solver.check(path, isTooLow, Model());
    std::cout << formula;
    if (std::holds_alternative<Unsat>(answer)) std::cout << " is never below low\n";
    if (const auto* unknown = std::get_if<Unknown>(&answer))
      std::cout << ": " << unknown->reason << '\n';
    if (const auto* sat = std::get_if<Sat>(&answer)) {
      std::cout << " is below low for low = " << static_cast<uint32_t>(sat->model[low.variable()])
                << ", high = " << static_cast<uint32_t>(sat->model[high.variable()]) << '\n';
      const Count count = counter.count(path.with(isTooLow), std::array{low, high});
      if (const auto* exact = std::get_if<BigInteger>(&count))
        std::cout << "  one of " << *exact << " such pairs\n";
    }
  };

  examine("(low + high) / 2", context.binary(Op::UDivide, context.binary(Op::Add, low, high), two));
  const Expr half = context.binary(Op::UDivide, context.binary(Op::Subtract, high, low), two);
  examine("low + (high - low) / 2", context.binary(Op::Add, low, half));
  std::cout << "calls to Z3: " << solver.statistics().solverCalls << '\n';
}

int main(int argc, char** argv) try {
  examineMidpoints({.stores = {argv + 1, argv + argc}, .warn = [](const std::string& text) {
                      std::cerr << "warning: " << text << '\n';
                    }});
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 2;
}
