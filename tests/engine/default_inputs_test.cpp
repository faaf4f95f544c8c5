// What is input when no flag says, and how large it gets.
#include "support/files.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <regex>

namespace breakpath::testing {
namespace {

using Set = std::set<std::string>;

/// `body` is that of `main`, and starts at line 3.
void build(const Workspace& here, const std::string& body) {
  here.write("headers.h", "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "
                          "<time.h>\n#include <unistd.h>\n");
  here.build("gcc", "#include \"headers.h\"\nint main(int argc, char** argv) {\n" + body + "\n}\n");
}

TEST_CASE("each way in is input with no flag, and its bug replays") {
  for (
      const char* body :
      {R"(return argc == 4 ? 7 / (argv[3][0] - 'k') : 0;)",
       R"(char* mode = getenv("MODE"); return mode ? 7 / (*mode - 'k') : 0;)",
       R"(return *getenv("PATH");)",
       R"(FILE* file = fopen("missing/data", "r"); return file ? 7 / (getc(file) - 'k') : 0;)",
       R"(FILE* file = argc > 1 ? fopen(argv[1], "r") : 0; return file ? 7 / (getc(file) - 'k') : 0;)",
       R"(return 7 / (getc(fopen("/dev/urandom", "r")) - 'k');)",
       R"(return 7 / (time(0) % 7 - 5);)"}) {
    INFO(std::string(body));
    const Workspace here;
    build(here, body);
    const Report report = here.analyze();
    INFO(report.output);
    CHECK(report.complete);
    REQUIRE(report.bugs.size() == 1);
    // A replay inherits the variable that the test leaves unset.
    if (!contains(body, "PATH"))
      CHECK(here.breakpath({"replay", report.bugs[0].test, "program"}).status == 1);
    CHECK(here.analyze({"--inputs", "named"}, "named").bugs.empty());
  }
}

TEST_CASE("the default size grows to just past a buffer, and a given size does not") {
  for (
      const char* body :
      {R"(char word[100]; return scanf("%s", word);)",
       R"(char text[200]; text[read(0, text, sizeof text)] = 0;)",
       R"(char line[90]; int c, n = 0; while ((c = getchar()) > ' ') line[n++] = c;)",
       R"(struct { int a, b; } all[12], next; int n = 0; while (fread(&next, 8, 1, stdin)) all[n++] = next;)"}) {
    INFO(std::string(body));
    const Workspace here;
    build(here, body);
    CHECK(here.analyze().findings() == Set{"3 out-of-bounds-write"});
    const Report given = here.analyze({"--stdin", "0..64"});
    CHECK(given.complete);
    CHECK(given.bugs.empty());
  }
}

TEST_CASE("a read that has a fitting limit leaves the default size alone") {
  const Workspace here;
  build(here,
        "char line[999]; if (fgets(line, sizeof line, stdin)) line[strcspn(line, \"\\n\")] = 0;");
  CHECK(contains(here.analyze().output, "complete for 0..64 bytes"));
}

TEST_CASE("workers and jobs find the inputs too, and an update keeps them") {
  const Workspace here;
  build(here, "char name[80], *user = getenv(\"NAME\"); if (user) strcpy(name, user);");
  const Set found{"3 out-of-bounds-write"};
  CHECK(here.analyze({"--jobs", "2"}).findings() == found);
  CHECK(contains(here.breakpath({"update", "program", "--from", "out"}).output,
                 "0 new, 0 fixed, 1 still there"));
  here.breakpath({"split", "program", "--parts", "2"});
  CHECK(contains(here.breakpath({"gather", "breakpath-jobs"}).output, "out-of-bounds-write"));
}

TEST_CASE("a suite that does not say how its inputs were chosen keeps them") {
  const Workspace here;
  build(here, "return argc > 1 ? 7 / *argv[1] : 0;");
  here.analyze({"--inputs", "named"});
  here.write("out/report.json", std::regex_replace(readFile(here / "out/report.json"),
                                                   std::regex(R"("--inputs": \[[^\]]*\])"),
                                                   R"("--coverage": ["error"])"));
  CHECK(here.breakpath({"update", "program", "--from", "out"}).status == 0);
  CHECK(here.breakpath({"update", "program", "--from", "out", "--inputs", "auto"}).status == 1);
}

TEST_CASE("an inherited variable's value reaches no test") {
  const Workspace here;
  build(here, "char line[9], *token = getenv(\"TOKEN\");\nif (token && fgets(line, 9, stdin) && "
              "!strcmp(line, token) && *line) abort();");
  CHECK(here.run({"TOKEN=hunter2", Workspace::product(), "run", "program", "--env", "OTHER:1"})
            .status == 1);
  CHECK(here.run({"grep", "-r", "hunter2", "breakpath-out"}).status == 1);
}

TEST_CASE("a walk through the environment is not complete") {
  const Workspace here;
  build(here, "extern char** environ; return *environ != 0;");
  CHECK(here.analyze().reasons == Set{"narrow-input"});
  CHECK(here.analyze({"--inputs", "named"}).complete);
}

TEST_CASE("allocations fail on request, and the verdict says when they did not") {
  const Workspace here;
  build(
      here,
      "int* checked = malloc(4); if (checked) *checked = 1;\nint* cell = calloc(1, 4); *cell = 1;");
  CHECK(contains(here.analyze().output,
                 "Not looked for: signed-overflow, shift, leak, allocation-failure"));
  CHECK(here.analyze({"--check", "allocation-failure"}).findings() == Set{"4 null-dereference"});
}

TEST_CASE("a harness that admits no input is not complete") {
  const Workspace here;
  here.write(
      "harness.c",
      "#include <klee/klee.h>\nint main(void) { klee_assume(klee_range(0, 5, \"i\") > 7); }");
  const CommandResult result = here.breakpath({"run", "harness.c"});
  CHECK(result.status == 3);
  CHECK(contains(result.output, "admit no input"));
}

TEST_CASE("a finding in a heap block says where that was allocated and freed") {
  const Workspace here;
  build(here, "int* cell = malloc(4);\nfree(cell);\nreturn *cell;");
  here.analyze();
  const std::string shown = here.breakpath({"report", "out"}).output;
  CHECK(contains(shown, "program.c:3:13: note: the block is allocated here"));
  CHECK(contains(shown, "program.c:4:1: note: the block is freed here"));
}

} // namespace
} // namespace breakpath::testing
