// Counts the inputs that satisfy a path condition, exactly or not at all.
//
//   Counter counter(context, options, cancellation);
//   Count count = counter.count(path, inputBytes);
//   if (auto* exact = std::get_if<BigInteger>(&count)) ...
//
// Each slice of the path is counted by itself, with a binary decision diagram, and kept in the
// stores. BuDDy has one table for the whole process, so only one thread may count at a time.
#pragma once

#include "solver/solver.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace breakpath::solver {

using BigInteger = boost::multiprecision::cpp_int;
using Count = std::variant<BigInteger, Unknown>;

class Counter {
public:
  /// About 60 bytes each.
  static constexpr int defaultNodeLimit = 4'000'000;

  /// A slice is unknown if it uses floats, takes longer than the time limit, or needs more than
  /// `nodeLimit` nodes. With `verify`, stored counts are worked out again.
  Counter(Context& context, SolverOptions options, const Cancellation& cancellation,
          int nodeLimit = defaultNodeLimit);
  ~Counter();

  /// How many assignments to `variables` satisfy the path, for some value of its other variables.
  Count count(const PathCondition& path, std::span<const Expr> variables);

  /// Here a query is a slice, and a solver call is a slice that took a diagram.
  const SolverStatistics& statistics() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace breakpath::solver
