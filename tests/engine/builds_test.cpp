// What the user sees of builds whose flags nothing records, and of optimised ones.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

using Names = std::set<std::string>;

constexpr const char* seats = R"(#include "seats.h"
#include <stdio.h>
char taken[8];
int main(void) {
  int seat = getchar();
  if (seat < 0 || seat >= SEATS) return 0;
  taken[seat] = 1;
  return 0;
}
)";

const Names overflow{"7 out-of-bounds-write"};

TEST_CASE("a -D that nothing records is found, used and named") {
  for (const std::string& compiler : compilers) {
    const Workspace here;
    here.write("seats.h", "\xef\xbb\xbf#ifndef SEATS\r\n#define SEATS 8 /* few */\r\n#endif\r\n");
    here.build(compiler, seats, {"-DSEATS=12"});
    for (const char* jobs : {"1", "2"}) {
      const Report report = here.analyze({"--jobs", jobs});
      INFO(report.output);
      CHECK(report.complete);
      CHECK(report.findings() == overflow);
      CHECK(contains(report.output, "program.c was read with -DSEATS=12"));
    }
  }
}

TEST_CASE("a header that was mended after the build leaves the run incomplete") {
  for (const std::string& compiler : compilers)
    for (const char* level : {"-O0", "-O2"}) {
      const Workspace here;
      here.write("seats.h",
                 "#if defined(WIDE)\n#define SEATS 64\n#else\n#define SEATS 9\n#endif\n");
      here.build(compiler, seats, {level});
      here.write("seats.h",
                 "#if defined(WIDE)\n#define SEATS 64\n#else\n#define SEATS 8\n#endif\n");
      here.write("db/compile_commands.json", "[]");
      const Report report = here.analyze({"-p", "db"});
      INFO(report.output);
      CHECK(report.reasons == Names{"source-mismatch"});
      CHECK(contains(report.output, "program.c:6:"));
      CHECK(contains(report.output, "`main`"));
      CHECK(contains(report.output, "may have defined WIDE"));
      CHECK_FALSE(contains(report.output, " -p"));
    }
}

TEST_CASE("an optimised build is analyzed as a copy, and its findings run on the binary itself") {
  constexpr const char* divides =
      "#include <stdio.h>\nint main(void) {\n  return 900 / (getchar() - 7);\n}\n";
  for (const std::string& compiler : compilers) {
    const Workspace here;
    here.build(compiler, divides, {"-O2"});
    const std::string before = here.must({"ls", "-A"});
    const Report report = here.analyze({"--store", "none"});
    INFO(report.output);
    CHECK(report.complete);
    CHECK(report.findings() == Names{"3 division-by-zero"});
    CHECK(contains(report.output, "an -O0 copy of it was built and analyzed"));
    CHECK(contains(report.output, "program itself is killed by SIGFPE"));
    CHECK(contains(here.breakpath({"report", "out"}).output, "an -O0 copy"));
    CHECK(here.must({"ls", "-A", "--ignore=out", "--ignore=cache"}) == before);
  }
}

TEST_CASE("what cannot be rebuilt stays native in the copy, and shares its globals") {
  constexpr const char* gone = R"(#include <stdio.h>
extern int total, steps[];
int twice(int);
static int ready;
int* const last = &steps[2];
__attribute__((constructor)) static void start(void) { ready = fileno(stdout); }
int native(int kind) {
  switch (kind) {
  case 0: total += twice(*last); break;
  case 1: fputs("one", stderr); break;
  case 2: total = steps[1]; break;
  case 3: total -= 7; break;
  case 4: total *= 3; break;
  }
  return ready;
}
)";
  constexpr const char* program = R"(#include <assert.h>
#include <stdio.h>
int total = 1, steps[3] = {1, 2, 20}, native(int), raw(void);
int twice(int n) { return 2 * n; }
int main(void) {
  int sum = native(0) + native(1) + raw();
  assert(sum == 5 && total == 41);
  return 900 / (getchar() - total);
}
)";
  for (const std::string& compiler : compilers)
    for (const Words& flags : {Words{"-O2"}, Words{"-Os", "-fno-pie", "-no-pie"}}) {
      const Workspace here;
      here.write("gone.c", gone);
      here.write("raw.s",
                 ".globl raw\nraw: mov $3, %eax\nret\n.section .note.GNU-stack,\"\",@progbits\n");
      here.must({"gcc", "-c", "raw.s"});
      here.build(compiler, program, flags + Words{"gone.c", "raw.o"});
      here.must({"rm", "gone.c", "raw.o"});
      const Report report = here.analyze();
      INFO(compiler, flags[0], "\n", report.output);
      CHECK(report.findings() == Names{"8 division-by-zero"});
      CHECK(contains(report.output, "gone.c stayed native, because cannot find the source"));
      CHECK(contains(report.output, "`raw` in program stayed native"));
    }
}

TEST_CASE("an exception passes through native code in a copy") {
  const Workspace here;
  here.write("native.cpp",
             "#include <string>\nint guarded(int (*f)()) {\n  std::string text(40, 'x');\n"
             "  try { return f(); } catch (int n) { throw long(n + text.size()); }\n}\n");
  here.write("main.cpp", "#include <cstdio>\nint guarded(int (*)());\nint main() {\n"
                         "  try { guarded([]() -> int { throw 2; }); } catch (long n) {\n"
                         "    return 900 / (getchar() - n);\n  }\n}\n");
  here.must({"g++", "-O2", "-c", "native.cpp"});
  here.must({"g++", "-O2", "-g", "main.cpp", "native.o", "-o", "program"});
  const Report report = here.analyze();
  INFO(report.output);
  CHECK(report.findings() == Names{"5 division-by-zero"});
}

TEST_CASE("an optimised library is copied with its versions, also for a program that is not") {
  for (const std::string& compiler : compilers) {
    const Workspace here;
    here.write("table.c", "inline int next(int n) { return n + 1; }\nint cells[4];\n"
                          "int lookUp(int n) {\n  return cells[next(n & 3)];\n}\n");
    here.write("versions", "TABLE_1 { global: lookUp; local: *; };\n");
    here.must({compiler, "-g", "-O3", "-shared", "-fPIC", "table.c",
               "-Wl,--version-script=versions", "-o", "libtable.so"});
    here.build(
        compiler,
        "#include <stdio.h>\nint lookUp(int);\nint main(void) { return lookUp(getchar()); }\n",
        {"-L.", "-ltable", "-Wl,-rpath,$ORIGIN"});
    const Report report = here.analyze();
    INFO(report.output);
    CHECK(report.complete);
    CHECK(report.findings() == Names{"4 out-of-bounds-read"});
    CHECK(contains(report.output, "libtable.so has 1 optimised source file"));
  }
}

TEST_CASE("a copy that may differ from its original is not complete") {
  const Workspace here;
  here.write("seats.h", "#ifdef __OPTIMIZE__\n#define SEATS 9\n#else\n#define SEATS 8\n#endif\n");
  here.build("gcc", seats, {"-O2"});
  CHECK(here.analyze().reasons == Names{"source-mismatch"});
  here.write("seats.h", "#define SEATS 9\n");
  here.build("gcc", seats, {"-O2", "-flto"});
  const Report report = here.analyze();
  CHECK(report.reasons == Names{"source-mismatch"});
  CHECK(report.findings() == overflow);
}

TEST_CASE("native code that pushes a byte back has read it") {
  const Workspace here;
  here.write("reader.c", "#include <stdio.h>\nint peek(void) { return ungetc(getchar(), stdin); }\n"
                         "int number(void) { int n = 0; scanf(\"%d\", &n); return n; }\n");
  here.must({"gcc", "-O2", "-w", "-c", "reader.c"});
  for (const std::string body :
       {"return 900 / (number() - 7);",
        "int n; if (scanf(\"%1d\", &n) == 0) return 900 / (peek() - 'x');"}) {
    here.build("gcc",
               "#include <stdio.h>\nint peek(void), number(void);\nint main(void) { " + body +
                   " }\n",
               {"reader.o"});
    CHECK(here.analyze({"--stdin", "1"}).status != 0);
  }
}

} // namespace
} // namespace breakpath::testing
