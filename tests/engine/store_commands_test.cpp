#include "tests/engine/harness/workspace.h"
#include "tests/solver/redis_server.h"

#include <doctest/doctest.h>

#include <future>

namespace breakpath::testing {
namespace {

/// Only Z3 can show that its two branches are never taken.
constexpr std::string_view arithmetic = R"(#include <unistd.h>
int main(void) {
  unsigned short v[2];
  if (read(0, v, sizeof v) != sizeof v) return 0;
  if ((v[0] & v[1]) > (v[0] | v[1])) return 1;
  if (v[0] + v[1] < (v[0] ^ v[1])) return 2;
  return 100 / (v[0] - v[1] - 7);
}
)";

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

} // namespace

TEST_CASE("the log of a run's queries is a script that `solve` answers") {
  const Workspace here;
  here.build("clang-19", R"(#include <unistd.h>
int main(void) {
  unsigned short v[2];
  if (read(0, v, sizeof v) != sizeof v) return 0;
  if (v[0] % 7 + v[1] % 5 < (v[0] % 7 ^ v[1] % 5)) return 1;
})");
  const Report report = here.analyze({"--stdin", "4", "--solver-log", "queries.smt2"});
  const std::string answers = here.must({Workspace::product(), "solve", "queries.smt2"});
  CHECK(has(answers, "unsat\n"));
  CHECK(std::ranges::count(answers, '\n') == report.stats.at("solver_calls"));
  CHECK(has(here.breakpath({"run", "program", "--solver-log", "gone/log"}).output,
            "cannot write gone/log"));
}

TEST_CASE("the store spares Z3, and nothing that befalls it changes the verdict") {
  const Workspace here;
  here.build("clang-19", arithmetic);
  const auto callsWith = [&](const Words& flags) {
    const Report report = here.analyze(Words{"--stdin", "4"} + flags);
    CHECK(report.complete);
    CHECK(report.findings() == std::set<std::string>{"7 division-by-zero"});
    return report.stats.at("solver_calls");
  };
  CHECK(callsWith({"--store", "near", "--store", "far"}) > 0);
  CHECK(callsWith({"--store", "far"}) == 0);
  CHECK(callsWith({"--store", "far", "--verify"}) > 0);
  CHECK(callsWith({"--store", "far", "--solver-layers", "none"}) > 0);

  here.write("far", readFile(here / "far").substr(0, 5000));
  CHECK(callsWith({"--store", "far"}) > 0);
  const CommandResult shown = here.breakpath({"store", "--store", "far", "--store", "near"});
  CHECK(shown.status == 2);
  CHECK(has(shown.output, "breakpath store --clear"));
  CHECK(has(shown.output, "near: "));
  CHECK(here.breakpath({"store", "--store", "far", "--clear"}).status == 0);
  CHECK(has(here.breakpath({"store", "--store", "far"}).output, "far: 0 records"));
}

TEST_CASE("a Redis that dies during a run costs one warning") {
  const Workspace here;
  // The loop keeps the process busy between two questions to the store.
  here.build("clang-19", R"(#include <unistd.h>
int main(void) {
  unsigned short v[2];
  if (read(0, v, sizeof v) != sizeof v || (v[0] & v[1]) > (v[0] | v[1])) return 0;
  for (volatile unsigned i = 0; i < 1000000000; i++) continue;
  return v[0] + v[1] < (v[0] ^ v[1]);
}
)");
  solver::RedisServer redis;
  auto running = std::async(std::launch::async, [&, address = redis.address()] {
    return here.analyze(
        {"--stdin", "4", "--store", address, "--solver-layers", "slicing,canonization,store"});
  });
  while (has(redis.command({"info", "stats"}), "keyspace_misses:0") &&
         running.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready)
    continue;
  redis.kill();
  const Report report = running.get();
  INFO(report.output);
  CHECK(report.status == 0);
  CHECK(report.stats.at("paths") == 1);
  CHECK(has(report.output, "warning:"));
  CHECK(report.output.find("warning:") == report.output.rfind("warning:"));
}

TEST_CASE("four analyses share one new store") {
  const Workspace here;
  here.build("clang-19", arithmetic);
  const std::string output = here.must(
      {"sh", "-c",
       R"(for n in 1 2 3 4; do ("$0" run program --stdin 4 --out $n >$n.log; echo $?) & done; wait)",
       Workspace::product()});
  CHECK(output == "1\n1\n1\n1\n");
  CHECK(here.analyze({"--stdin", "4"}).stats.at("solver_calls") == 0);
}

TEST_CASE("solve answers a script, from the store the second time") {
  const Workspace here;
  here.write("q.smt2", "(declare-const x (_ BitVec 16)) (declare-const y (_ BitVec 16))\n"
                       "(assert (bvugt (bvand x y) (bvor x y))) (check-sat)\n");
  CHECK(here.breakpath({"solve", "q.smt2", "--stats"}).output ==
        "unsat\nqueries 1, solver_calls 1, store_hits 0\n");
  CHECK(here.must({"sh", "-c", R"("$0" solve - --stats <q.smt2)", Workspace::product()}) ==
        "unsat\nqueries 1, solver_calls 0, store_hits 1\n");
}

TEST_CASE("solve and store refuse bad input with its cause") {
  const Workspace here;
  here.write("bad.smt2", "(check-sat)\n(assert x)");
  const std::pair<Words, std::string> cases[] = {
      {{"solve", "bad.smt2"}, "bad.smt2:2: x is not declared"},
      {{"solve", "missing.smt2"}, "missing.smt2"},
      {{"solve", "bad.smt2", "--solver-layers", "magic"}, "no layer 'magic'"},
      {{"store", "--store", "none"}, "no store is in use"},
      {{"store", "--store", "redis://:secret@127.0.0.1:port"}, "malformed port"},
  };
  for (const auto& [arguments, cause] : cases) {
    const CommandResult result = here.breakpath(arguments);
    CHECK(result.status == 2);
    CHECK_MESSAGE(has(result.output, cause), result.output);
    CHECK(!has(result.output, "secret"));
  }
}

} // namespace breakpath::testing
