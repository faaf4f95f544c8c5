#include "merge/interpolant.h"

#include "tests/interp/simulated.h"

#include <doctest/doctest.h>

using namespace breakpath;
using merge::Coverage;

namespace {

/// The formula that a trace of all of `main` carries back to its start, where `count` is zero.
struct Carried {
  Carried(const std::string& body, Coverage coverage = Coverage::Error)
      : program(body, "unsigned char count; int other, table[8];") {
    interp::Controller trueSides;
    interp::State state = initialState(program.environment);
    REQUIRE(interp::follow({program.environment, trueSides, state, {}, &trace}).reason ==
            interp::Ending::Exited);
    summary = merge::carryBack({}, {trace.events, trace.facts, state}, coverage, vocabulary,
                               program.environment.subObjects);
  }

  uint64_t addressOf(const char* global) {
    return program.image.global(test::globalId(program.sources.program, global)).begin.value;
  }
  bool pins(const char* global) {
    return summary->pins.memory.overlaps({addressOf(global), addressOf(global) + 1});
  }

  /// The values of `count` with which a state would be merged.
  std::set<unsigned> admitted() {
    REQUIRE(summary);
    if (pins("count")) return {0};
    std::set<unsigned> values;
    for (unsigned value = 0; value < 256; ++value) {
      interp::State state = initialState(program.environment);
      state.memory.poke(addressOf("count"), 1, {value});
      if (std::ranges::all_of(summary->guards, [&](const merge::Guard& guard) {
            return vocabulary.instanceFor(state, guard.formula).isTrue();
          }))
        values.insert(value);
    }
    return values;
  }

  test::Simulated program;
  merge::Vocabulary vocabulary{program.terms};
  interp::Trace trace;
  std::optional<merge::Summary> summary;
};

} // namespace

TEST_CASE("a branch that went one way becomes its weakest precondition") {
  Carried carried("int next = count + 3; if (next == 27) table[0] = 1; return 0;");
  const std::set<unsigned> values = carried.admitted();
  CHECK(values.size() == 255);
  CHECK(!values.contains(24));
  CHECK(!carried.pins("other"));
}

TEST_CASE("an access whose value does not matter admits every index within bounds") {
  const std::string body = "table[count + 5] = 1; return 0;";
  CHECK(Carried(body).admitted() == std::set<unsigned>{0, 1, 2});
  CHECK(Carried(body, Coverage::Branch).admitted().size() == 256);
  CHECK(Carried(body, Coverage::Context).admitted() == std::set<unsigned>{0});
}

TEST_CASE("what is overwritten before it is read does not matter") {
  CHECK(Carried("count = 1; if (count == 2) return 1; return 0;").admitted().size() == 256);
}

TEST_CASE("an index whose element decides a branch is pinned") {
  CHECK(Carried("if (table[count]) return 1; return 0;").admitted() == std::set<unsigned>{0});
}

TEST_CASE("a trace with something that it cannot explain gives no formula") {
  Carried carried("return 0;");
  carried.trace.add({interp::TraceEvent::Unexplainable});
  const interp::State state = initialState(carried.program.environment);
  CHECK(carried.summary);
  CHECK(!merge::carryBack({}, {carried.trace.events, carried.trace.facts, state}, Coverage::Error,
                          carried.vocabulary, carried.program.environment.subObjects));
}
