// What finds bugs where the exploration cannot finish: seeds, the concolic search and the fuzzer.
#include "support/files.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

using Set = std::set<std::string>;

/// No solver can tell whether `stall` is true, so every path of the exploration waits there. And
/// only a fuzzer finds a text that `isLucky`, since `a64l` has no model.
constexpr const char* helpers = R"(#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static int stall(void) {
  unsigned long h = 1;
  for (int i = 0; i < 8; i++) h = (h ^ getchar()) * (h | 0x100000001b3) + (h >> 29);
  for (int i = 0; i < 24; i++) h = h * (h | 0x100000001b3) + (h >> 29);
  return h % 100000000007 == 12345;
}
static int isLucky(const char* text) { return a64l(text) % 61 == 47; }
)";

/// `body` is the rest of `main`, on line 3.
void build(const Workspace& here, const std::string& body, const std::string& compiler = "gcc") {
  here.write("helpers.h", helpers);
  here.build(compiler,
             "#include \"helpers.h\"\nint main(int argc, char** argv) { if (stall()) return 9;\n" +
                 body + "\nreturn 0; }\n");
}

std::string testOf(const Workspace& here, const Report& report) {
  REQUIRE(report.bugs.size() == 1);
  return readFile(here / report.bugs[0].test);
}

TEST_CASE("a hard query holds up no bug behind it, and the finding's input is short") {
  const Workspace here;
  build(
      here,
      R"(unsigned word = 0; fread(&word, 4, 1, stdin); if (word * 2654435761u == 0x1234567) abort();)");
  for (const char* search : {"symbolic", "auto"}) {
    const Report report = here.analyze({"--search", search, "--stop-at-bug"});
    INFO(report.output);
    CHECK(report.findings() == Set{"3 abort"});
    CHECK(contains(report.output, "(12 bytes)"));
    CHECK(contains(report.output, "the run ended at a bug"));
    CHECK(report.stats.at("divergences") == 0);
    CHECK(
        contains(readFile(here / "out/report.json"), "`word * 2654435761u == 0x1234567` is true"));
    if (search == std::string("symbolic")) CHECK(report.stats.at("inputs_fuzzed") == 0);
  }
}

TEST_CASE("the fuzzer serves each channel, and sees an overflow that crashes nothing") {
  const std::string overflow = " { struct { char a[4], b[9]; } s; int at = 4; s.a[at] = 1; }";
  const std::pair<Words, std::string> channels[] = {
      {{}, R"(char t[9] = ""; fread(t, 1, 8, stdin); if (isLucky(t)))"},
      {{"--arg", "0..6"}, R"(if (isLucky(argv[1])))"},
      {{"--env", "MODE:auto"}, R"(if (getenv("MODE") && isLucky(getenv("MODE"))))"},
      {{"--file", "data:0..8"},
       R"(char t[9] = ""; fread(t, 1, 8, fopen("data", "r")); if (isLucky(t)))"},
      {{}, R"(char t[3] = {rand(), rand()}; if (isLucky(t)))"}};
  for (const auto& channel : channels) {
    INFO(channel.second);
    const Workspace here;
    build(here, channel.second + overflow);
    const Report report = here.analyze(channel.first + Words{"--stop-at-bug"});
    INFO(report.output);
    CHECK(report.findings() == Set{"3 out-of-bounds-write"});
    CHECK(report.stats.at("inputs_fuzzed") > 0);
    CHECK(report.stats.at("divergences") == 0);
  }
}

TEST_CASE("the fuzzer sees a use after free in a large block, which it keeps between runs") {
  const Workspace here;
  build(here,
        R"(char t[9] = ""; fread(t, 1, 8, stdin); char* block = malloc(1 << 20); block[9] = 1; )"
        R"(free(block); if (isLucky(t)) block[9] = 2;)");
  const Report report = here.analyze({"--stop-at-bug"});
  INFO(report.output);
  CHECK(report.findings() == Set{"3 use-after-free"});
  CHECK(report.stats.at("inputs_fuzzed") > 0);
}

TEST_CASE("the fuzzer is given the program's constant arrays") {
  const Workspace here;
  build(here, R"(static const char key[] = {'s', 'e', 's', 'a', 'm', 'e', 0}; char t[9] = ""; )"
              R"(fread(t, 1, 8, stdin); if (a64l(t) == a64l(key)) abort();)");
  const Report report = here.analyze({"--stop-at-bug"});
  INFO(report.output);
  CHECK(report.findings() == Set{"3 abort"});
  CHECK(contains(testOf(here, report), "sesame"));
}

TEST_CASE("each inlined copy of a branch gets a test") {
  const Workspace here;
  here.write("helpers.h", helpers);
  here.build("gcc", R"(#include "helpers.h"
static inline __attribute__((always_inline)) void draw(int prize) {
  char t[5] = "";
  fread(t, 1, 4, stdin);
  if (isLucky(t)) exit(prize);
}
int main(void) { if (stall()) return 9; draw(1); draw(2); draw(3); })");
  const auto winsAllWithin = [&](const char* seconds) {
    std::set<int> prizes;
    for (const std::string& test : here.analyze({"--max-time", seconds}).tests)
      for (const int prize : {1, 2, 3})
        if (contains(readFile(here / test), "\"exit_status\": " + std::to_string(prize)))
          prizes.insert(prize);
    return prizes.size() == 3;
  };
  // The longer run is for a busy machine.
  CHECK((winsAllWithin("3") || winsAllWithin("30")));
}

TEST_CASE("clocks that are not input are predicted as the process has them") {
  const Workspace here;
  here.build("gcc", R"(#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
long seen[12];
int main(void) {
  struct timeval day;
  struct timespec exact;
  for (long* next = seen; next < seen + 12; getchar() == 's' ? sleep(1) : 0) {
    gettimeofday(&day, 0);
    clock_gettime(next == seen ? CLOCK_MONOTONIC : CLOCK_REALTIME, &exact);
    *next++ = day.tv_sec + day.tv_usec;
    *next++ = exact.tv_sec + exact.tv_nsec;
    *next++ = clock();
    *next++ = time(0);
    *next++ = getpid();
    *next++ = ferror(stdout);
  }
  return 9 / (seen[9] - seen[3] - 1);
})");
  const Report report = here.analyze({"--inputs", "named", "--stdin", "1", "--verify"});
  INFO(report.output);
  CHECK(report.findings() == Set{"19 division-by-zero"});
  CHECK(report.stats.at("divergences") == 0);
}

TEST_CASE("each run of the fuzzer starts afresh, and is contained") {
  const Workspace here;
  here.write("precious", "mine");
  build(
      here,
      R"(static int runs; if (runs++) return 0; char t[9] = ""; fread(t, 1, 8, stdin); fclose(stdin); )"
      R"(if (!t[0]) errx(1, "empty"); FILE* f = fopen("precious", "w"); if (f) fputs("lost", f); )"
      R"(unlink("precious"); fopen("new", "w"); if (isLucky(t)) return 7 / (runs - 1);)",
      "clang-19");
  const Report report = here.analyze({"--stop-at-bug"});
  INFO(report.output);
  CHECK(report.findings() == Set{"3 division-by-zero"});
  CHECK(readFile(here / "precious") == "mine");
  CHECK_FALSE(std::filesystem::exists(here / "new"));
}

TEST_CASE("workers fuzz too") {
  const Workspace here;
  build(here, R"(char t[9] = ""; fread(t, 1, 8, stdin); if (isLucky(t)) abort();)");
  const Report report = here.analyze({"--jobs", "2", "--stop-at-bug"});
  INFO(report.output);
  CHECK(contains(testOf(here, report), "abort"));
}

TEST_CASE("all seeds run before any query") {
  const Workspace here;
  build(here, R"(char t[9] = ""; fread(t, 1, 8, stdin); if (isLucky(t)) abort();)");
  std::filesystem::create_directory(here / "seeds");
  for (int number = 0; number < 200; ++number)
    here.write("seeds/" + std::to_string(number),
               "12345678" + std::string(number == 170 ? "j" : "0"));
  const Report report = here.analyze({"--seed", "seeds", "--search", "symbolic", "--stop-at-bug"});
  INFO(report.output);
  CHECK(report.findings() == Set{"3 abort"});
  CHECK(report.stats.at("queries") == 0);
}

TEST_CASE("seeds run in workers that get no path, and an update keeps the tests that they gave") {
  const Workspace here;
  here.write("helpers.h", helpers);
  here.build("gcc", "#include \"helpers.h\"\nint main(void) { char t[9] = \"\"; read(0, t, 8);\n"
                    "if (isLucky(t)) abort(); if (a64l(t) == 2) return 2; }\n");
  std::filesystem::create_directory(here / "seeds");
  here.write("seeds/a", "0");
  here.write("seeds/b", "j");
  const Report report = here.analyze({"--seed", "seeds", "--jobs", "2"});
  INFO(report.output);
  CHECK(report.findings() == Set{"3 abort"});
  CHECK(report.tests.size() >= 3);
  CHECK(here.breakpath({"update", "program", "--from", "out"}).status == 1);
  const auto hasSeed = [&](const auto& file) {
    return contains(readFile(file), R"("stdin": "0")");
  };
  CHECK(std::ranges::any_of(std::filesystem::directory_iterator(here / "out/tests"), hasSeed));
}

TEST_CASE("a name that input spells does not become a channel") {
  const Workspace here;
  here.build("gcc", "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { char t[9] = \"\"; "
                    "fread(t, 1, 8, stdin); return fopen(t, \"r\") || getenv(t); }\n");
  here.write("seed", "SPELT");
  const Report report = here.analyze({"--seed", "seed"});
  CHECK(report.stats.at("inputs_run") > 0);
  CHECK_FALSE(contains(readFile(here / "out/report.json"), "SPELT"));
}

TEST_CASE("a run that finishes has the same tests whatever ran beside it") {
  const Workspace here;
  here.build("gcc", "#include <stdio.h>\nint main(void) { int a = getchar(), b = getchar();\n"
                    "if (a > 100) return 7 / (b - a); return b < 9; }\n");
  const Report alone = here.analyze({"--search", "symbolic"}, "alone");
  std::filesystem::create_directory(here / "seeds");
  here.write("seeds/bug", "zz and more");
  here.write("seeds/other", "0123");
  const Report helped = here.analyze({"--seed", "seeds"});
  INFO(helped.output);
  CHECK(helped.complete);
  CHECK(helped.stats.at("inputs_run") >= 2);
  CHECK(helped.tests.size() == alone.tests.size());
  CHECK(helped.findings() == alone.findings());
  // The last command that it printed for the bug is one that works.
  CHECK(helped.output.rfind(helped.bugs.at(0).test) > helped.output.rfind("replay: "));
}

TEST_CASE("a path that waits for a hard query is not dropped") {
  const Workspace here;
  here.build("gcc",
             "#include <stdio.h>\nint main(void) { unsigned a[2] = {0}; fread(a, 4, 2, stdin);\n"
             "if (a[0] > 1 && a[1] > 1 && (unsigned long)(a[0] & 0x3ffff) * (a[1] & 0x3ffff) == "
             "17179869143ul) return 1;\n"
             "return 7 / (int)(a[0] - 77); }\n");
  const Report report = here.analyze(
      {"--stdin", "8", "--search", "symbolic", "--solver-time", "100", "--max-time", "200"});
  INFO(report.output);
  CHECK(report.complete);
  CHECK(report.findings() == Set{"4 division-by-zero"});
}

TEST_CASE("an unfinished run names what held it back, and counts only code that can be reached") {
  const Workspace here;
  here.write("helpers.h", helpers);
  here.build("gcc", R"(#include "helpers.h"
int unused(int n) { return n > 1 ? n > 2 ? 3 : 4 : 5; }
int secret(int n) { n *= 2; n += 3; return n; }
int main(void) {
  if (stall())
    return secret(getchar());
  return 0;
})");
  const Words parts{"Reached 5 of 6 branches",
                    "The solver spent most on these lines:\n  program.c:5: ",
                    "program.c:5:7: `stall()` is true, with "};
  Report report;
  const auto says = [&](const std::string& part) { return contains(report.output, part); };
  // The longer run is for a busy machine.
  for (const char* seconds : {"3", "30"}) {
    report = here.analyze({"--search", "symbolic", "--max-time", seconds});
    if (std::ranges::all_of(parts, says)) break;
  }
  INFO(report.output);
  for (const std::string& part : parts) CHECK_MESSAGE(says(part), part);
  CHECK_FALSE(report.tests.empty());
}

TEST_CASE("the search goes on where the exploration has lost the input") {
  std::string body =
      "#include \"helpers.h\"\nint main(void) { char t[9] = \"\"; fread(t, 1, 8, stdin); "
      "long n = a64l(t), sum = 0; if (n % 61 != 47) return 0;";
  for (int bit = 0; bit < 30; ++bit) body += "if (n >> " + std::to_string(bit) + " & 1) sum++;";
  const Workspace here;
  here.write("helpers.h", helpers);
  here.build("gcc", body + "\nreturn 7 / (sum - 9); }\n");
  const Report report = here.analyze({"--stop-at-bug"});
  INFO(report.output);
  CHECK(report.findings() == Set{"3 division-by-zero"});
  CHECK_FALSE(report.complete);
}

} // namespace
} // namespace breakpath::testing
