// Random formulas, held against Z3's reading of the same formulas before any simplification.
#include "solver/counter.h"
#include "solver/sat/clauses.h"
#include "solver/terms/bounds.h"
#include "solver/z3/z3_layer.h"
#include "support/files.h"
#include "tests/solver/formulas.h"
#include "tests/solver/random_terms.h"

#include <algorithm>
#include <cstdlib>
#include <doctest/doctest.h>

namespace breakpath::solver {
namespace {

constexpr solver::Effort fullEffort;

/// BREAKPATH_TEST_ROUNDS multiplies the number of seeds, for a longer search.
unsigned seeds(unsigned usual) {
  const char* rounds = std::getenv("BREAKPATH_TEST_ROUNDS");
  return usual * (rounds != nullptr ? std::stoul(rounds) : 1);
}

void failOnWarning(const std::string& warning) { FAIL_CHECK(warning); }

bool isWithinBounds(Expr expr, Bits value) {
  const SignedBits asSigned = toSigned(value, expr.width());
  return value >= expr.range().least && value <= expr.range().greatest &&
         asSigned >= signedRange(expr).least && asSigned <= signedRange(expr).greatest &&
         (value & lowBits(expr.trailingZeros())) == 0 && (value & ~expr.node().possibleOnes) == 0;
}

bool isSatisfiable(z3::solver& bare, const std::vector<Term>& conditions) {
  bare.push();
  for (const Term& condition : conditions) bare.add(condition.plain == 1);
  const z3::check_result result = bare.check();
  bare.pop();
  REQUIRE(result != z3::unknown);
  return result == z3::sat;
}

/// Asks random queries along a random path that sometimes backs up, and checks every answer.
void explore(Solver& solver, RandomTerms& random, z3::solver& bare,
             const std::function<Term()>& nextQuery) {
  std::vector<Term> taken;
  std::vector<PathCondition> paths(1);
  Model current;
  for (int step = 0; step < 14; ++step) {
    const Term query = nextQuery();
    INFO("query ", query.plain.to_string());
    const Answer answer = solver.check(paths.back(), query.expr, current);
    REQUIRE(!std::holds_alternative<Unknown>(answer));
    if (const auto* unsat = std::get_if<Unsat>(&answer)) {
      std::vector<Term> core{query};
      for (const Expr condition : unsat->core) {
        const auto found = std::ranges::find(taken, condition, &Term::expr);
        REQUIRE((found != taken.end()));
        core.push_back(*found);
      }
      REQUIRE(!isSatisfiable(bare, core));
      continue;
    }
    current = std::get<Sat>(answer).model;
    taken.push_back(query);
    paths.push_back(paths.back().with(query.expr));
    for (const Term& condition : taken) REQUIRE((random.plainValue(condition.plain, current) == 1));
    if (random.below(6) == 0) {
      taken.pop_back();
      paths.pop_back();
    }
  }
}

} // namespace

TEST_CASE("simplification keeps the value of an expression, and its bounds hold") {
  z3::context z3;
  for (unsigned seed = 0; seed < seeds(60); ++seed) {
    Formulas f;
    // In narrow words, chance meets the edges of ranges far more often.
    const unsigned widest = seed % 2 == 0 ? 128 : 6;
    RandomTerms random(f.context, z3, seed, {2, std::min(8U, widest - 3), 1, widest / 4, widest});
    for (int round = 0; round < 10; ++round) {
      const unsigned width = std::max(widest >> random.below(widest == 6 ? 2 : 6), 1U);
      for (const unsigned depth : {1, 2, 2, 3, 3, 4}) {
        const Term term =
            round % 2 == 0 ? random.comparison(width, depth - 1) : random.term(width, depth);
        for (int trial = 0; trial < 4; ++trial) {
          const Model model = random.model();
          const Bits value = random.plainValue(term.plain, model);
          INFO("seed ", seed, ": ", term.plain.to_string());
          REQUIRE((f.evaluate(term.expr, model) == value));
          REQUIRE(isWithinBounds(term.expr, value));
        }
      }
    }
  }
}

TEST_CASE(
    "answers about the ends of searches through the input are right, and so are their cores") {
  constexpr unsigned length = 16;
  z3::context z3;
  for (unsigned seed = 0; seed < seeds(12); ++seed) {
    Formulas f;
    RandomTerms random(f.context, z3, seed, std::vector<unsigned>(length, 8));
    const auto number = [&](unsigned value) {
      return Term{f.context.constant(value, 8), z3.bv_val(value, 8)};
    };
    const auto isLess = [&](const Term& left, const Term& right) {
      return Term{f.op(Op::ULess, left.expr, right.expr),
                  z3::ite(z3::ult(left.plain, right.plain), z3.bv_val(1, 1), z3.bv_val(0, 1))};
    };
    std::vector<Term> ends;
    for (const unsigned bound : {3, 40, 200}) {
      Term end = number(length);
      for (unsigned at = length; at-- > 0;) {
        const Term stops = isLess(random.variables()[at], number(bound));
        end = {f.context.ifThenElse(stops.expr, number(at).expr, end.expr),
               z3::ite(stops.plain == 1, number(at).plain, end.plain)};
      }
      ends.push_back(end);
    }
    const auto anyEnd = [&] { return ends[random.below(ends.size())]; };
    Solver solver(f.context, {.warn = failOnWarning}, f.cancellation);
    z3::solver bare(z3);
    explore(solver, random, bare, [&] {
      const Term left = anyEnd(), right = anyEnd(), bound = number(random.below(2 * length + 2));
      const Term sum{f.op(Op::Add, left.expr, right.expr), left.plain + right.plain};
      const unsigned kind = random.below(3);
      return kind == 0 ? isLess(left, right) : kind == 1 ? isLess(sum, bound) : isLess(bound, sum);
    });
  }
}

TEST_CASE("for given inputs, a circuit and Z3 allow the value of an expression, and no other") {
  z3::context z3;
  for (unsigned seed = 0; seed < seeds(40); ++seed) {
    Formulas f;
    const unsigned widest = seed % 4 == 0 ? 64 : 7;
    RandomTerms random(f.context, z3, seed, {2, 5, 1, widest});
    const LayerPointer bottom =
        z3Layer({std::chrono::minutes(1), ~uint64_t{0}, f.cancellation, fullEffort});
    Clauses clauses([] { return false; });
    for (int round = 0; round < 8; ++round) {
      const Term term = random.term(widest >> random.below(2), 1 + round % 3);
      INFO("seed ", seed, ": ", term.plain.to_string());
      const Model model = random.model();
      const auto is = [&](const Term& each) {
        const Bits value = random.plainValue(each.plain, model);
        return f.op(Op::Equal, each.expr, f.context.constant(value, each.expr.width()));
      };
      std::vector<Expr> conditions;
      for (const Term& variable : random.variables()) conditions.push_back(is(variable));
      conditions.push_back(is(term));
      for (const bool holds : {true, false}) {
        if (!holds) conditions.back() = f.no(conditions.back());
        for (const Expr condition : conditions) REQUIRE(clauses.build(condition, 10'000'000));
        REQUIRE(clauses.check(conditions, 1'000'000) == holds);
        if (round == 0 && widest < 8 && !holds)
          REQUIRE(std::holds_alternative<Unsat>(bottom->solve({conditions, 0, {}, model})));
      }
    }
  }
}

TEST_CASE("the stack answers random formulas as bare Z3 does, cold and warm") {
  z3::context z3;
  z3::solver bare(z3, "QF_BV");
  const TemporaryFolder folder;
  for (const char* layers : {"all", "concrete,slicing,canonization,store", "subsets,store"}) {
    for (const bool isWarm : {false, true}) {
      for (unsigned seed = 0; seed < seeds(8); ++seed) {
        INFO("seed ", seed, " with ", std::string(layers));
        Formulas f;
        RandomTerms random(f.context, z3, seed, {8, 8, 8, 1, 12});
        Solver solver(f.context,
                      {.stores = {folder / layers},
                       .warn = failOnWarning,
                       .layers = parseSolverLayers(layers)},
                      f.cancellation);
        explore(solver, random, bare, [&] { return random.comparison(8, random.below(3)); });
        if (isWarm) CHECK(solver.statistics().solverCalls == 0);
      }
    }
  }
}

TEST_CASE("each layer that refutes by itself agrees with Z3 on dense comparisons") {
  z3::context z3;
  z3::solver bare(z3, "QF_BV");
  for (const char* layers : {"slicing,order", "slicing,ranges", "slicing,intervals"}) {
    for (unsigned seed = 0; seed < seeds(12); ++seed) {
      INFO("seed ", seed, " with ", std::string(layers));
      Formulas f;
      const unsigned width = seed % 2 == 0 ? 3 : 10;
      RandomTerms random(f.context, z3, seed, {width, width, width});
      Solver solver(f.context, {.layers = parseSolverLayers(layers)}, f.cancellation);
      explore(solver, random, bare, [&] { return random.comparison(width, random.below(4) / 3); });
    }
  }
}

TEST_CASE("counts equal brute force") {
  z3::context z3;
  for (unsigned seed = 0; seed < seeds(30); ++seed) {
    CAPTURE(seed);
    Formulas f;
    RandomTerms random(f.context, z3, seed, {8, seed % 10 == 0 ? 8U : 3U});
    const Expr x = random.variables()[0].expr;
    const Expr y = random.variables()[1].expr;
    const std::vector conditions{random.comparison(8, 2).expr, random.comparison(8, 1).expr};
    unsigned pairs = 0;
    unsigned firsts = 0;
    Model model;
    for (Bits a = 0; a <= lowBits(x.width()); ++a) {
      const unsigned before = pairs;
      model.set(x.variable(), a);
      for (Bits b = 0; b <= lowBits(y.width()); ++b) {
        model.set(y.variable(), b);
        pairs += f.evaluate(conditions[0], model) & f.evaluate(conditions[1], model);
      }
      firsts += pairs != before ? 1 : 0;
    }
    Counter counter(f.context, {}, f.cancellation);
    CHECK(std::get<BigInteger>(counter.count(f.pathOf(conditions), std::array{x, y})) == pairs);
    CHECK(std::get<BigInteger>(counter.count(f.pathOf(conditions), std::array{x})) == firsts);
  }
}

} // namespace breakpath::solver
