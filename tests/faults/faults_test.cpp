// Programs that misbehave, and parts of ours that fail. Each run ends with a true report, and
// leaves no process and no scratch file.
#include "tests/engine/harness/orphans.h"
#include "tests/engine/harness/watcher.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

class Trial : public Workspace {
public:
  explicit Trial(const std::string& program) {
    build("gcc", readFile(PROGRAMS "/" + program + ".c"), {"-fno-stack-protector"});
    create_directory(*this / "scratch");
  }

  /// `launcher` gets the command as its arguments.
  void check(const Words& flags, int status, const Words& reported,
             const Words& launcher = {}) const {
    const CommandResult result =
        run(Words{"TMPDIR=" + (*this / "scratch").string(), "timeout", "--kill-after=5", "150"} +
            launcher + Words{product(), "run", "program", "--out", "out"} + flags);
    INFO(result.output);
    CHECK(result.status == status);
    CHECK(result.output.size() < 10'000);
    const std::string report = readFile(*this / "out/report.json");
    for (const std::string& part : reported) CHECK_MESSAGE(contains(report, part), part);
    CHECK(orphans_.allEnd());
    CHECK(is_empty(*this / "scratch"));
  }

private:
  Orphans orphans_;
};

constexpr const char* complete = "\"complete\": true";
constexpr const char* incomplete = "\"complete\": false";

TEST_CASE("a program that would never end is left at the time limit") {
  for (const char* program : {"loops", "floods"}) {
    CAPTURE(program);
    Trial(program).check({"--max-time", "1.5"}, 3, {incomplete, "(--max-time)"});
  }
  // A quick machine reaches the limit of its memory first.
  Trial("allocates").check({"--max-time", "1.5"}, 3, {incomplete});
}

TEST_CASE("a program that blocks, forks or starts a thread loses that path") {
  const std::pair<const char*, const char*> causes[] = {{"blocks", "the program hangs"},
                                                        {"forks", "the program forks"},
                                                        {"threads", "the program starts a thread"}};
  for (const auto& cause : causes) {
    CAPTURE(cause.first);
    Trial(cause.first).check({}, 3, {incomplete, cause.second, "\"tests\": 1,"});
  }
}

TEST_CASE("a bug is found behind a sleep, closed descriptors and a signal handler") {
  for (const char* program : {"sleeps", "closes", "handles"}) {
    CAPTURE(program);
    Trial(program).check({}, 1, {complete, "division-by-zero"});
  }
}

TEST_CASE("an endless recursion, a fatal signal and a smashed stack are bugs") {
  const std::pair<const char*, const char*> bugs[] = {
      {"recurses", "the stack overflows"},
      {"raises", "gets signal 11"},
      {"overruns", "out-of-bounds-write"},
      {"smashes", "overwritten the return address of `smash`"}};
  for (const auto& bug : bugs) {
    CAPTURE(bug.first);
    Trial(bug.first).check({"--stdin", "12"}, 1, {complete, bug.second});
  }
  Trial("smashes_natively")
      .check({"--stdin", "12"}, 1,
             {"\"reason\": \"unchecked\"", "overwritten the return address of `name`"});
}

TEST_CASE("a run that loses lldb-server keeps its bugs, and goes on with another") {
  // The server is a child of the run. It is killed once the program has been running for a while.
  const Words killer = watcher(R"(
    until [[ -n $(ls out/tests 2>/dev/null) ]] && programIs R && sleep 0.2 && programIs R; do
      kill -0 $run || exit 99
      sleep 0.05
    done
    for child in $(children $run); do grep -qs ^lldb-server /proc/$child/comm && kill -KILL $child; done)");
  Trial("outlasts").check({}, 1, {incomplete, "\"abort\"", "division-by-zero", "debugger"}, killer);
}

TEST_CASE("a query that Z3 cannot answer in time is named, and other bugs are kept") {
  Trial("factors").check({"--solver-time", "0.3"}, 1,
                         {incomplete, "division-by-zero", "the solver reached its time limit"});
}

TEST_CASE("a query for which Z3 needs too much memory is stopped") {
  Trial("hashes").check({"--stdin", "8", "--max-memory", "300M", "--max-time", "20"}, 3,
                        {incomplete, "the limit of 300 MiB was reached"});
}

} // namespace
} // namespace breakpath::testing
