#include "tests/interp/simulated.h"

#include <doctest/doctest.h>

using namespace breakpath;
using namespace breakpath::interp;
using test::Simulated;

namespace {

/// Follows every path, true side first.
struct AllPaths : Controller {
  explicit AllPaths(Simulated& program, Flow atFork = Flow::Continue)
      : atFork(atFork), waiting{initialState(program.environment)} {
    while (!waiting.empty()) {
      State state = std::move(waiting.back());
      waiting.pop_back();
      const Ending ending = follow({program.environment, *this, state});
      endings.push_back(ending.reason);
      if (ending.exitStatus) exits[*ending.exitStatus] = program.inputOf(state);
    }
  }

  Flow forked(State&& other, Trace&&) override {
    return waiting.push_back(std::move(other)), atFork;
  }
  bool wantsFinding(BugKind, const ir::Place&) override { return true; }
  Flow reachedBug(const State&, BugKind, const ir::Place&,
                  std::optional<Finding>&& finding) override {
    if (finding) findings.push_back(std::move(*finding));
    return Flow::Continue;
  }
  void incomplete(const Incompleteness& reason) override { reasons.push_back(reason.kind); }

  Flow atFork;
  std::vector<State> waiting;
  std::vector<Ending::Reason> endings;
  std::map<int, std::string> exits;
  std::vector<Finding> findings;
  std::vector<Incompleteness::Kind> reasons;
};

} // namespace

TEST_CASE("a branch forks only where input can take both sides") {
  Simulated program("if (in[0] > 9) { if (in[0] < 5) return 1; return 2; } return 3;");
  const AllPaths paths(program);
  REQUIRE(paths.exits.size() == 2);
  CHECK(uint8_t(paths.exits.at(2)[0]) > 9);
  CHECK(uint8_t(paths.exits.at(3)[0]) <= 9);
  CHECK(paths.reasons.empty());
  CHECK(program.bridge.requests.empty());
}

TEST_CASE("a controller stops a path by its answer") {
  Simulated program("if (in[0]) return 1; return 2;");
  const AllPaths paths(program, Flow::Stop);
  CHECK(paths.endings == std::vector{Ending::Stopped, Ending::Exited});
  CHECK(paths.exits.contains(2));
}

TEST_CASE("a check gives a finding only if the process shows the bug, and the other inputs go on") {
  Simulated program("table[in[1]] = 1; return 0;", "int table[8];");
  SUBCASE("shown") {
    const AllPaths paths(program);
    REQUIRE(paths.findings.size() == 1);
    CHECK(paths.findings[0].kind == BugKind::OutOfBoundsWrite);
    CHECK(paths.findings[0].location.caret.line == 3);
    CHECK(paths.findings[0].input.standardInput[1] == 8);
    CHECK(uint8_t(paths.exits.at(0)[1]) < 8);
    CHECK(program.bridge.requests == std::vector<std::string>{"confirm out-of-bounds-write"});
  }
  SUBCASE("not shown") {
    program.bridge.confirms = false;
    const AllPaths paths(program);
    CHECK(paths.findings.empty());
    CHECK(paths.reasons == std::vector{Incompleteness::UnconfirmedFinding});
  }
}

TEST_CASE("only what has neither source nor a model goes over the bridge") {
  Simulated program(
      "char* p = malloc(2); p[1] = twice(outside()); int r = p[1]; free(p); return r;",
      "void* malloc(unsigned long); void free(void*); int outside(void); int twice(int x) { return "
      "2 * x; }");
  CHECK(AllPaths(program).exits.contains(14));
  CHECK(program.bridge.requests == std::vector<std::string>{"call outside"});
}

TEST_CASE("a value that is concretized keeps one value, and the run is incomplete") {
  const LibraryFunction model{
      "plain", "", 1, [](LibraryCall& call) -> std::optional<Value> {
        return call.result(static_cast<int64_t>(call.path.concretize(call.integer(0, 32), "it")));
      }};
  Simulated program("plain(in[0]); if (in[0] == 77) return 1; return 2;", "int plain(int);",
                    &model);
  const AllPaths paths(program);
  CHECK(paths.endings.size() == 1);
  CHECK(paths.reasons == std::vector{Incompleteness::ConcretizedValue});
}

TEST_CASE("a node that forks after it has changed the state cannot end as complete") {
  static constexpr auto write = [](ExecutionContext& context) {
    context.state.memory.store(0x9000, 1, {1});
  };
  static constexpr auto fork = [](LibraryCall& call) {
    return std::optional(call.result(call.path.branch(call.integer(0, 32) == 1)));
  };
  const auto reasonsWith = [](Model model) {
    const LibraryFunction row{"model", "", 1, model};
    Simulated program("return model(in[0]);", "int model(int);", &row);
    const AllPaths paths(program);
    CHECK(paths.exits.size() == 2);
    return paths.reasons;
  };
  const std::vector caught{Incompleteness::Divergence};
  CHECK(reasonsWith([](LibraryCall& call) { return write(call.path), fork(call); }) == caught);
  CHECK(reasonsWith([](LibraryCall& call) {
          return takeResult(call.path, "rand", 8), fork(call);
        }) == caught);
  CHECK(reasonsWith([](LibraryCall& call) {
          return call.path.repeatably([&] { write(call.path); }), fork(call);
        }).empty());
  CHECK(reasonsWith([](LibraryCall& call) {
          const std::optional<Value> result = fork(call);
          return write(call.path), result;
        }).empty());
}
