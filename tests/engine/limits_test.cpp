// Every run ends, whatever the program does, and says what it left undone.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

/// Its paths are past counting, and what they compute keeps them apart.
constexpr const char* vast = R"(#include <stdio.h>
int main(void) {
  unsigned long hash = 0;
  for (int c; (c = getchar()) != EOF;) hash = c > 'm' ? hash * 3 + 1 : hash * 5 + 2;
  return hash % 7;
}
)";
const Words everyPath{"--stdin", "60", "--coverage", "path"};

TEST_CASE("each limit ends the run as incomplete, and is named") {
  const Workspace here;
  here.build("clang-19", vast);
  for (const Words& limit : {Words{"--max-paths", "5"}, Words{"--max-depth", "3"},
                             Words{"--max-time", "1"}, Words{"--max-memory", "1M"}}) {
    const Report report = here.analyze(everyPath + limit);
    INFO(report.output);
    CHECK(report.status == 3);
    CHECK(report.reasons == std::set<std::string>{"limit"});
    CHECK(contains(report.output, "(" + limit[0] + ")"));
    if (limit[0] == "--max-paths") CHECK(report.stats.at("paths") == 5);
  }
}

TEST_CASE("an interrupted run still writes its suite, though the signal comes in several copies") {
  const Workspace here;
  // A bug's test is written at once, which shows that the exploration is under way.
  std::string source = vast;
  here.build("clang-19", source.insert(source.find("unsigned"), "int share = 9 / getchar();"));
  const CommandResult result =
      here.run(Words{"sh", "-c",
                     R"("$@" & until ls breakpath-out/tests/*.json >/dev/null 2>&1 || ! kill -0 $!;
                        do sleep 0.05; done
                        for copy in $(seq 200); do kill -TERM $!; done; wait $!)",
                     "sh", Workspace::product(), "run", "program"} +
               everyPath);
  CHECK(result.status == 1);
  CHECK(contains(readFile(here / "breakpath-out/report.json"), "interrupted"));
}

TEST_CASE("a loop that input keeps going does not starve what lies beside and behind it") {
  const Workspace here;
  here.build("clang-19", R"(#include <stdlib.h>
    int main(void) {
      unsigned turns = 0;
      if (rand() != 5) while (rand() % 3) turns += rand() % 2 ? 1 : 3;
      else if (rand() == 6) abort();
      if (turns == 2 && rand() == 8) abort();
    })");
  const Report report =
      here.analyze({"--coverage", "path", "--max-depth", "500", "--max-paths", "6000"});
  CHECK(report.findings() == std::set<std::string>{"5 abort", "6 abort"});
  CHECK_FALSE(report.complete);
}

TEST_CASE("a side that no path has taken does not wait for a vast subtree") {
  const Workspace here;
  std::string source = vast;
  source.insert(source.find("unsigned"), "if (getchar() != 'x') { ");
  here.build("clang-19", source.insert(source.rfind('}'), "} __builtin_abort(); "));
  const Report report = here.analyze(everyPath + Words{"--max-paths", "600"});
  CHECK(report.findings() == std::set<std::string>{"6 abort"});
}

TEST_CASE("a deep recursion that carries input is followed to its end") {
  const Workspace here;
  here.build("clang-19", R"(#include <stdio.h>
    int carry(int depth, int value) { return depth == 0 ? value : carry(depth - 1, value); }
    int main(void) { return 9 / (carry(20000, getchar()) - 'x'); })");
  const Report report = here.analyze();
  CHECK(report.findings() == std::set<std::string>{"3 division-by-zero"});
  CHECK(report.complete);
}

TEST_CASE("a program that hangs in a library is left there, and its bug is kept") {
  const Workspace here;
  here.build("gcc", R"(#include <semaphore.h>
    #include <stdio.h>
    int main(void) {
      sem_t never;
      if (getchar() != 'w') return 100 / getchar();
      sem_init(&never, 0, 0);
      sem_wait(&never);
    })");
  const Report report = here.analyze();
  INFO(report.output);
  CHECK(contains(report.output, "the program hangs"));
  CHECK_FALSE(contains(report.output, "(--max-time)"));
  CHECK(report.findings() == std::set<std::string>{"5 division-by-zero"});
  CHECK_FALSE(report.complete);
}

TEST_CASE("the time limit ends a compiler that is still at work") {
  const Workspace here;
  REQUIRE(here.run({"mkfifo", "never.h"}).status == 0);
  here.write("waits.c", "#include \"never.h\"\nint main(void) {}\n");
  const CommandResult result =
      here.run({Workspace::product(), "run", "waits.c", "--max-time", "0.3"});
  CHECK(result.status == 2);
  CHECK(contains(result.output, "before the sources were compiled"));
}

TEST_CASE("a terminal shows progress, and the line is cleared for the verdict") {
  const Workspace here;
  here.build("clang-19", vast);
  // The brackets keep the command, with which `screen` starts, from matching itself.
  const std::string command = R"("$BREAKPATH" run program --coverage path &
    until grep -qs ' waiting, [0] bugs' screen || ! kill -0 $!; do sleep 0.05; done
    kill -TERM $!; wait $!)";
  // `script` gives the command a pseudo-terminal, and copies what it shows to `screen`.
  const CommandResult result =
      here.run({"TERM=xterm", "SHELL=/bin/sh", "BREAKPATH=" + Workspace::product(), "script",
                "-qefc", command, "screen"});
  CHECK(result.status == 3);
  const size_t progress = result.output.rfind(" waiting, 0 bugs");
  REQUIRE_MESSAGE(progress != std::string::npos, result.output);
  const size_t verdict = result.output.find("No bug so far");
  REQUIRE_MESSAGE(verdict != std::string::npos, result.output);
  CHECK(result.output.find("\r\x1b[K", progress) < verdict);
}

} // namespace
} // namespace breakpath::testing
