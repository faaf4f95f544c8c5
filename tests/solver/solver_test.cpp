#include "solver/counter.h"
#include "support/command.h"
#include "support/error.h"
#include "support/files.h"
#include "tests/solver/formulas.h"

#include <doctest/doctest.h>

namespace breakpath::solver {
namespace {

struct Questions : Formulas {
  void use(std::string_view layers) {
    solver.emplace(context, SolverOptions{.layers = parseSolverLayers(layers)}, cancellation);
  }

  /// Follows the conditions one by one, as an analysis would, and then asks the query.
  Answer ask(const std::vector<Expr>& conditions, Expr query) {
    PathCondition path;
    Model model;
    for (const Expr condition : conditions) {
      model = std::get<Sat>(solver->check(path, condition, model)).model;
      path = path.with(condition);
    }
    callsBefore = solver->statistics().solverCalls;
    return solver->check(path, query, model);
  }

  std::vector<Expr> coreOf(const std::vector<Expr>& conditions, Expr query) {
    return std::get<Unsat>(ask(conditions, query)).core;
  }
  bool isSat(const std::vector<Expr>& conditions, Expr query) {
    return std::holds_alternative<Sat>(ask(conditions, query));
  }
  bool reachedZ3() const { return solver->statistics().solverCalls != callsBefore; }

  /// Factoring a product of two large primes.
  Expr tooHard() {
    const Expr product = op(Op::Multiply, zext(word("p", 8), 128), zext(word("q", 8), 128));
    return op(Op::Equal, product,
              context.constant(Bits{18446744073709551557U} * 13835058055282163729U, 128));
  }

  /// Explores an insertion sort from the comparison of `values[at]` with its left neighbour.
  size_t sortingPaths(std::vector<Expr> values, size_t next, size_t at, const PathCondition& path,
                      const Model& model) {
    if (at == 0)
      return next == values.size() ? 1 : sortingPaths(values, next + 1, next, path, model);
    const Expr isLess = op(Op::SLess, values[at], values[at - 1]);
    size_t paths = 0;
    for (const Expr side : {no(isLess), isLess}) {
      const Answer answer = solver->check(path, side, model);
      if (side == isLess) std::swap(values[at], values[at - 1]);
      if (const auto* sat = std::get_if<Sat>(&answer))
        paths +=
            sortingPaths(values, next, side == isLess ? at - 1 : 0, path.with(side), sat->model);
    }
    return paths;
  }

  std::vector<Expr> bytesOf(std::initializer_list<std::string> words) {
    std::vector<Expr> bytes;
    for (const std::string& name : words)
      for (const char* suffix : {"0", "1", "2", "3"}) bytes.push_back(byte(name + suffix));
    return bytes;
  }

  std::optional<Solver> solver{std::in_place, context, SolverOptions{}, cancellation};
  uint64_t callsBefore = 0;
  const Expr x = word("x");
  const Expr y = word("y");
  const Expr z = word("z");
};

} // namespace

TEST_CASE_FIXTURE(Questions, "a model changes only what the query is tied to") {
  use("concrete,slicing");
  const Expr other = byte("other");
  Model current;
  current.set(other.variable(), 77);
  const PathCondition path = pathOf({op(Op::ULess, other, 100), op(Op::ULessEqual, x, y)});
  const Model model = std::get<Sat>(solver->check(path, op(Op::Equal, x, 9), current)).model;
  CHECK((model[other.variable()] == 77));
  CHECK((evaluate(y, model) >= 9));
}

TEST_CASE_FIXTURE(Questions, "a core has the conditions as they were given, and no needless one") {
  const Expr both = op(Op::And, op(Op::ULess, x, y), op(Op::Equal, byte("c"), 1));
  const Expr link = op(Op::ULess, y, z);
  for (const char* layers : {"all", "none"}) {
    use(layers);
    CHECK(coreOf({no(op(Op::Equal, x, 5)), both, op(Op::ULess, z, 1000), link, link},
                 op(Op::ULess, z, x)) == std::vector{both, link});
    CHECK(coreOf({link}, context.boolean(false)).empty());
  }
}

TEST_CASE_FIXTURE(Questions, "a path may be longer than the call stack") {
  PathCondition path;
  for (int i = 1; i <= 200'000; ++i) path = path.with(op(Op::ULess, x, 5 + i % 50));
  CHECK(path.size() == 200'000);
  CHECK(std::holds_alternative<Unsat>(solver->check(path, op(Op::Equal, x, 5), {})));
}

TEST_CASE_FIXTURE(Questions, "any condition on one byte is settled without Z3") {
  const Expr c = byte("c");
  const Expr square = op(Op::URemainder, op(Op::Multiply, zext(c), zext(c)), 7);
  CHECK(isSat({op(Op::ULess, c, 100)}, op(Op::Equal, square, 2)));
  CHECK(coreOf({op(Op::ULess, c, 100)}, op(Op::Equal, square, 3)).empty());
  CHECK(solver->statistics().solverCalls == 0);
}

TEST_CASE_FIXTURE(Questions, "so is one on a byte that is chosen among others") {
  const Expr c = context.ifThenElse(op(Op::ULess, x, 9), byte("c"), byte("d"));
  const Expr square = op(Op::URemainder, op(Op::Multiply, zext(c), zext(c)), 7);
  const Expr isSmall = op(Op::ULess, c, 2);
  use("concrete,slicing,ranges");
  CHECK(isSat({op(Op::ULess, c, 100)}, op(Op::Equal, square, 2)));
  CHECK(coreOf({op(Op::ULess, c, 100), op(Op::ULess, x, 50), isSmall}, op(Op::Equal, square, 2)) ==
        std::vector{isSmall});
  CHECK(solver->statistics().solverCalls == 0);
}

TEST_CASE_FIXTURE(Questions, "a checked index is shown to be in bounds without Z3") {
  const std::vector checks{no(op(Op::SLess, x, 0)), op(Op::SLess, x, 10)};
  const Expr end = op(Op::Add, op(Op::Multiply, sext(x, 64), 4), 4);
  CHECK(coreOf(checks, no(op(Op::ULessEqual, end, 40))) == checks);
  CHECK(isSat(checks, no(op(Op::ULessEqual, end, 36))));
  CHECK(solver->statistics().solverCalls == 0);
}

TEST_CASE_FIXTURE(Questions, "all orders of five words are found without Z3") {
  CHECK(sortingPaths({x, y, z, word("v"), word("w")}, 1, 0, {}, {}) == 120);
  CHECK(solver->statistics().solverCalls == 0);
}

TEST_CASE_FIXTURE(Questions, "names, order and the bytes of a word do not hide a known problem") {
  use("concrete,slicing,canonization,store");
  CHECK(isSat({op(Op::SLess, x, y), op(Op::SLess, x, 100)}, op(Op::Equal, y, z)));
  const Expr a = context.variable("a", 32);
  const Expr b = context.variable("b", 32);
  const Expr c = context.variable("c", 32);
  const std::vector conditions{op(Op::Equal, a, b), op(Op::SLess, c, 100), op(Op::SLess, c, b)};
  const Model model = std::get<Sat>(ask({conditions[0], conditions[1]}, conditions[2])).model;
  for (const Expr condition : conditions) CHECK((evaluate(condition, model) == 1));

  const Expr wraps = op(Op::ULess, op(Op::Add, x, 10), x);
  CHECK(!isSat({op(Op::ULess, x, 50), op(Op::ULess, x, y)}, wraps));
  CHECK(reachedZ3());
  const Expr small = op(Op::ULess, b, 50);
  CHECK(coreOf({op(Op::ULess, b, a), small}, op(Op::ULess, op(Op::Add, b, 10), b)) ==
        std::vector{small});
  CHECK(!reachedZ3());
}

TEST_CASE_FIXTURE(Questions, "a word whose bytes are also used alone is not taken for a variable") {
  use("concrete,slicing,canonization,store");
  const auto tiedTo = [&](Expr part) { return op(Op::Equal, x, op(Op::Add, zext(part), 1)); };
  CHECK(isSat({}, tiedTo(byte("c"))));
  CHECK(!isSat({}, tiedTo(byte("x0"))));
}

TEST_CASE_FIXTURE(Questions, "earlier cores and models settle larger problems") {
  use("concrete,slicing,subsets,models");
  const Expr isEven = op(Op::Equal, x, op(Op::Add, y, y));
  CHECK(!isSat({isEven}, op(Op::Equal, x, 7)));
  CHECK(!isSat({op(Op::ULessEqual, y, z), isEven}, op(Op::Equal, x, 7)));
  CHECK(!reachedZ3());
  CHECK(isSat({isEven}, op(Op::Equal, x, 8)));
  CHECK(isSat({isEven, op(Op::ULess, x, 100)}, op(Op::Equal, x, 8)));
  CHECK(!reachedZ3());
}

TEST_CASE_FIXTURE(Questions, "floats are solved, with cores") {
  use("concrete,slicing");
  const auto number = [&](float value) {
    return context.constant(std::bit_cast<uint32_t>(value), 32);
  };
  const Expr index = context.convert(Op::FloatToSigned, op(Op::FloatMultiply, x, number(8)), 32);
  const std::vector inRange{op(Op::FloatLessEqual, number(0), x),
                            op(Op::FloatLessEqual, x, number(1))};
  CHECK((evaluate(x, std::get<Sat>(ask(inRange, op(Op::Equal, index, 8))).model) ==
         number(1).value()));
  CHECK(coreOf(inRange, no(op(Op::ULess, index, 9))) == inRange);
}

TEST_CASE_FIXTURE(Questions, "a query that runs out of time is unknown, and is not remembered") {
  solver.emplace(context, SolverOptions{.timeLimit = std::chrono::milliseconds(1)}, cancellation);
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK(std::get<Unknown>(ask({}, tooHard())).reason ==
          "the solver reached its time limit of 1 ms");
    CHECK(reachedZ3());
  }
}

TEST_CASE_FIXTURE(Questions, "cancellation stops Z3, which then works again") {
  use("concrete");
  cancellation.setDeadline(Cancellation::Clock::now() + std::chrono::milliseconds(50));
  CHECK(std::get<Unknown>(ask({}, tooHard())).reason == "the solver was cancelled");
  cancellation.setDeadline(Cancellation::Clock::time_point::max());
  CHECK(isSat({}, op(Op::Equal, x, 3)));
}

TEST_CASE("an unknown layer is refused") {
  CHECK_THROWS_WITH_AS(parseSolverLayers("slicing,magic"), "the solver has no layer 'magic'",
                       UserError);
}

TEST_CASE_FIXTURE(Questions, "the six paths of a median share all inputs exactly") {
  Counter counter(context, {}, cancellation);
  const auto count = [&](const std::vector<Expr>& conditions) {
    return std::get<BigInteger>(counter.count(pathOf(conditions), bytesOf({"x", "y", "z"})));
  };
  const Expr xy = op(Op::SLess, x, y);
  const Expr yz = op(Op::SLess, y, z);
  const Expr xz = op(Op::SLess, x, z);
  const BigInteger n = BigInteger(1) << 32;
  CHECK(count({xy, yz}) == n * (n - 1) * (n - 2) / 6);
  CHECK(count({xy, yz}) + count({xy, no(yz), xz}) + count({xy, no(yz), no(xz)}) +
            count({no(xy), xz}) + count({no(xy), no(xz), yz}) + count({no(xy), no(xz), no(yz)}) ==
        n * n * n);
  CHECK(count({}) == n * n * n);
  CHECK(count({op(Op::ULess, x, 3), op(Op::ULess, y, 5)}) == 15 * n);
  CHECK(count({xy, context.boolean(false)}) == 0);
}

TEST_CASE_FIXTURE(Questions, "a scan over many bytes is counted") {
  std::vector<Expr> text;
  Expr spaces = context.constant(0, 32);
  while (text.size() < 40) {
    text.push_back(byte("t" + std::to_string(text.size())));
    spaces = op(Op::Add, spaces, zext(op(Op::Equal, text.back(), ' ')));
  }
  Counter counter(context, {}, cancellation);
  CHECK(std::get<BigInteger>(counter.count(pathOf({op(Op::Equal, spaces, 2)}), text)) ==
        780 * pow(BigInteger(255), 38));
}

TEST_CASE_FIXTURE(Questions, "a count is kept in the store, or is unknown past the limit") {
  const TemporaryFolder folder;
  for (const uint64_t diagrams : {1, 0}) {
    Counter counter(context, {.stores = {folder / "store"}}, cancellation, 20'000);
    const auto count = [&](Expr condition) {
      return counter.count(pathOf({condition}), bytesOf({"x", "y"}));
    };
    CHECK(std::get<BigInteger>(count(op(Op::Equal, x, y))) == BigInteger(1) << 32);
    CHECK(counter.statistics().solverCalls == diagrams);
    CHECK(std::get<Unknown>(count(op(Op::ULess, op(Op::Multiply, x, y), 99))).reason ==
          "counting needs more than 20000 nodes");
    CHECK(std::holds_alternative<Unknown>(count(op(Op::FloatLess, x, y))));
  }
}

TEST_CASE("the example runs, and needs no Z3 the second time") {
  const TemporaryFolder folder;
  const CommandResult cold = runCommand({MIDPOINT_EXAMPLE, folder / "store"});
  const CommandResult warm = runCommand({MIDPOINT_EXAMPLE, folder / "store"});
  CHECK(cold.status == 0);
  CHECK(cold.output.find("one of 4611686018427387904 such pairs") != std::string::npos);
  CHECK(cold.output.find("low + (high - low) / 2 is never below low") != std::string::npos);
  CHECK(!cold.output.ends_with("calls to Z3: 0\n"));
  CHECK(warm.output.ends_with("calls to Z3: 0\n"));
}

} // namespace breakpath::solver
