#include "merge/intervals.h"

#include "interp/state/term.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>

using namespace breakpath;
using interp::Term;

TEST_CASE("an interval admits the present value, and none that its guards did not") {
  std::mt19937 random(7);
  solver::Context context;
  merge::Vocabulary vocabulary(context);
  const merge::Atom atom{merge::Atom::Memory, interp::provisionalStart, {}, 8};
  const Term place(context, vocabulary.variableFor(atom));
  const auto admits = [&](const std::vector<merge::Guard>& guards, unsigned value) {
    return std::ranges::all_of(guards, [&](const merge::Guard& guard) {
      const auto valueOf = [&](solver::Expr) { return context.constant(value, 8); };
      return context.substitute(guard.formula, valueOf).isTrue();
    });
  };
  int folded = 0;
  for (int round = 0; round < 300; ++round) {
    const unsigned now = random() % 256;
    interp::State state{interp::Memory(nullptr, {})};
    state.memory.poke(atom.where, 1, {now});
    merge::Summary summary;
    for (int count = 0; count < 3; ++count) {
      Term term = (place + random() % 256).resize(random() % 2 ? 8 : 16, random() % 2);
      term = term * term.like(random() % 7 - 3) + random() % 256;
      const Term bound = term.like(random() % 300);
      const std::array tests{term == bound, term<bound, term> bound,
                             term.apply(solver::Op::SLess, bound)};
      const Term test = tests[random() % tests.size()];
      summary.guards.push_back({(admits({{test.expr()}}, now) ? test : !test).expr()});
    }
    const std::vector<merge::Guard> before = summary.guards;
    merge::foldIntoIntervals(summary, state, vocabulary);
    folded += summary.guards.size() < before.size();
    REQUIRE(admits(summary.guards, now));
    for (unsigned value = 0; value < 256 && !summary.pins.covers(atom); ++value)
      if (admits(summary.guards, value) && !admits(before, value))
        FAIL("round ", round, ", value ", value);
  }
  CHECK(folded > 100);
}
