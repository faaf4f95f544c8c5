// What tests/programs/inputs cannot say: how harnesses are built, seeds, flags and printed
// findings.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

std::string besideProduct(const std::string& name) {
  return std::filesystem::path(Workspace::product()).parent_path() / name;
}

constexpr std::string_view kleeHarness = R"(#include <klee/klee.h>
unsigned char __VERIFIER_nondet_uchar(void);
int main(void) {
  short count;
  klee_make_symbolic(&count, sizeof count, "count");
  klee_assume(count < 0);
  if (klee_int("mode") != 3) klee_silent_exit(0);
  if (__VERIFIER_nondet_uchar() == 200) klee_assert(count != -300);
  return 0;
}
)";

constexpr std::string_view fuzzerHarness = R"(#include <stddef.h>
int LLVMFuzzerTestOneInput(const unsigned char* data, size_t size) {
  return size > 0 && data[0] == 'F' ? data[1] : 0;
}
)";

/// The search that takes true sides first has thousands of paths to go before this bug.
constexpr std::string_view haystack = R"(#include <stdio.h>
int main(int argc, char** argv) {
  FILE* file = argc > 1 ? fopen(argv[1], "r") : stdin;
  int others = 0, byte;
  while ((byte = getc(file)) != EOF)
    if (byte != 'z') ++others;
  return 10 / (others + 12 - (int)ftell(file));
}
)";

TEST_CASE("no way to look at standard input passes for complete") {
  const Workspace here;
  here.write("looks.c", "#include <unistd.h>\nlong look(void) { char c = 0; pread(0, &c, 1, 1); "
                        "return c; }\n");
  here.must({"gcc", "-O2", "-w", "-c", "looks.c"});
  for (const char* look : {"stat(\"/dev/stdin\", &s)", "fstatat(0, \"\", &s, AT_EMPTY_PATH)",
                           "pread(fcntl(0, F_DUPFD, 9), &s.st_size, 1, 0)", "s.st_size = look()"}) {
    CAPTURE(look);
    here.build("gcc",
               std::string("#define _GNU_SOURCE\n#include <fcntl.h>\n#include <sys/stat.h>\n"
                           "#include <unistd.h>\nlong look(void);\nstruct stat s;\n"
                           "int main(void) { ")
                   .append(look)
                   .append("; return 1 / (s.st_size - 3); }\n"),
               {"looks.o"});
    CHECK(here.analyze({"--stdin", "0..4"}).reasons.contains("fixed-value"));
  }
}

TEST_CASE("a file is input through a link and `realpath`, and one that is never opened is named") {
  const Workspace here;
  here.build("gcc", "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char** v) {\n"
                    "  char* path = n > 2 ? realpath(v[1], 0) : v[1];\n"
                    "  FILE* file = path ? fopen(path, \"r\") : 0;\n"
                    "  return file ? 1 / (fgetc(file) - 7) : 0;\n}\n");
  const std::set<std::string> found{"6 division-by-zero"};
  const Report resolved = here.analyze({"--file", "data:1", "--", "data", "resolved"});
  CHECK(resolved.findings() == found);
  CHECK_FALSE(contains(resolved.output, "no path opened"));
  here.write("data", "real");
  here.must({"ln", "-s", "data", "link"});
  CHECK(here.analyze({"--file", "data:1", "--", "link"}).findings() == found);
  CHECK(contains(here.analyze({"--file", "dta:1", "--", "data"}).output, "no path opened dta"));
}

TEST_CASE("the verdict names the size of connections, and what branch coverage leaves open") {
  const Workspace here;
  here.build("gcc", "#include <sys/socket.h>\nint main(void) {\n"
                    "  int server = socket(AF_INET, SOCK_STREAM, 0);\n  listen(server, 1);\n"
                    "  return accept(server, 0, 0) < 0;\n}\n");
  const std::string output = here.analyze({"--socket", "0..9", "--coverage", "branch"}).output;
  CHECK(contains(output, "0..9 of each connection"));
  CHECK(contains(output, "bugs may be missed"));
}

} // namespace

TEST_CASE("a harness for KLEE works as a source file, and linked with our library") {
  const Workspace here;
  const Words harness{"-I" + besideProduct("include"), besideProduct("libbreakpath-harness.so")};
  here.build("gcc", kleeHarness, harness);
  const Report report = here.analyze({"--verify"});
  CHECK(report.complete);
  REQUIRE(report.findings() == std::set<std::string>{"8 assertion"});
  CHECK(report.stats.at("tests") <= 3);
  CHECK(has(report.output, "assertion `count != -300` fails"));
  CHECK(has(report.output, "object count \"\\xd4\\xfe\" (2 bytes), or -300"));
  CHECK(has(here.run({"./program"}).output, "works only under"));

  CHECK(has(here.breakpath({"run", "program.c"}).output, "1 bug. The exploration is complete"));
  here.build("clang-19", kleeHarness, harness + Words{"-O2", "-fsanitize=address"});
  CHECK(has(here.breakpath({"replay", report.bugs[0].test, "program"}).output, "SIGABRT"));
}

TEST_CASE("a harness for libFuzzer gets its data in a block of exactly its size") {
  const Workspace here;
  const std::string main = besideProduct("include/breakpath/fuzzer_main.c");
  here.build("gcc", fuzzerHarness, {main});
  const Report report = here.analyze({"--verify"});
  CHECK(report.complete);
  REQUIRE(report.findings() == std::set<std::string>{"3 out-of-bounds-read"});
  CHECK(has(report.output, "stdin \"F\" (1 byte)"));
  CHECK(has(here.breakpath({"run", "program.c"}).output, "1 bug. The exploration is complete"));
  here.build("gcc", fuzzerHarness, {main, "-fsanitize=address"});
  CHECK(has(here.breakpath({"replay", report.bugs[0].test, "program"}).output, "sanitizer report"));
}

TEST_CASE("the main function for libFuzzer builds under strict standards, and as C++") {
  const Workspace here;
  const std::string main = besideProduct("include/breakpath/fuzzer_main.c");
  const std::string entry = "int LLVMFuzzerTestOneInput(const unsigned char* data, unsigned long "
                            "size) { return size == 2 ? data[2] : 0; }\n";
  here.write("harness.c", entry);
  here.write("harness.cpp", "extern \"C\" " + entry);
  for (const Words& build : {Words{"gcc", "-std=c89", "harness.c"}, Words{"g++", "harness.cpp"}}) {
    here.must(build + Words{"-g", "-Wall", "-pedantic", "-Werror", main, "-o", "program"});
    CHECK(here.analyze().findings() == std::set<std::string>{"1 out-of-bounds-read"});
  }
  CHECK(here.breakpath({"run", "harness.c", "--cflags=-std=c99"}).status == 1);
  CHECK(here.breakpath({"run", "harness.cpp", "--cflags=-std=c++17"}).status == 1);
}

TEST_CASE("seeds are followed first") {
  const Workspace here;
  here.build("gcc", haystack);
  here.write("fuzzed/default/queue/id:000000", "zzzzzzzzzzzz and what is cut off");
  here.write("fuzzed/default/fuzzer_stats", "no input");
  const Words brief{"--coverage", "path", "--max-paths", "3", "--inputs", "named"};
  const Words piped = brief + Words{"--stdin", "12"};
  CHECK(here.analyze(piped).bugs.empty());
  CHECK(here.analyze(piped + Words{"--seed", "fuzzed"}, "first").bugs.size() == 1);
  CHECK(here.analyze(piped + Words{"--seed", "first"}).bugs.size() == 1);
  CHECK(
      here.analyze(brief + Words{"--file", "in:12", "--seed", "fuzzed", "--", "in"}).bugs.size() ==
      1);
}

TEST_CASE("seeds change nothing of a complete exploration") {
  const Workspace here;
  here.build("gcc", haystack);
  here.write("corpus/one", "za");
  here.write("corpus/same", "zb");
  here.write("corpus/empty", "");
  const Words flags{"--coverage", "path", "--stdin", "0..3", "--inputs", "named"};
  const Report seeded = here.analyze(flags + Words{"--seed", "corpus"});
  CHECK(seeded.complete);
  CHECK(seeded.stats.at("paths") == 1 + 2 + 4 + 8);
}

TEST_CASE("a finding shows short, printable input, and the user's file is left alone") {
  const Workspace here;
  here.write("notes", "precious");
  here.build("gcc", R"(#include <stdio.h>
    #include <stdlib.h>
    int main(int argc, char** argv) {
      if (*argv[1] == '-' && *getenv("KEY") == 'k' && getc(fopen("./notes", "r")) == 'n') abort();
    })");
  const Report report =
      here.analyze({"--file", "notes:0..9", "--env", "KEY:0..9", "--arg", "2..9"});
  CHECK(report.complete);
  for (const char* line : {"argument \"-a\"", "variable KEY \"k\"", "file notes \"n\""})
    CHECK_MESSAGE(has(report.output, line), report.output);
  CHECK(has(readFile(here / "out/report.json"), "\"size\": \"2..9\""));
  CHECK(readFile(here / "notes") == "precious");
}

TEST_CASE("what native code takes from a file or a connection leaves a gap") {
  const Workspace here;
  here.build("gcc", R"(#include <fcntl.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/mman.h>
    #include <sys/socket.h>
    #include <sys/uio.h>
    #include <unistd.h>
    int main(int argc, char** argv) {
      char byte;
      struct iovec part = {&byte, 1};
      FILE* file = fopen("in", "r");
      switch (*argv[1]) {
      case 'p': return pread(fileno(file), &byte, 1, 0);
      case 'm': return *(char*)mmap(0, 1, PROT_READ, MAP_PRIVATE, fileno(file), 0);
      case 'b': return getc(file), getw(file);
      case 'r': return getc(file), read(fileno(file), &byte, 1);
      case 's': return access("in", R_OK) + fclose(file);
      case 'c': return readv(socket(AF_INET, SOCK_DGRAM, 0), &part, 1);
      case 'l': for (int listener = socket(AF_INET, SOCK_STREAM, 0);;) close(accept(listener, 0, 0));
      }
    })");
  const auto analyze = [&](const std::string& mode) {
    return here.analyze({"--file", "in:8", "--", mode});
  };
  for (const char* mode : {"b", "r"}) CHECK(has(analyze(mode).output, "the file in"));
  CHECK(has(analyze("c").output, "takes from a connection"));
  CHECK(has(analyze("l").output, "one more connection"));
  for (const char* mode : {"p", "m", "s"}) CHECK(analyze(mode).complete);
}

TEST_CASE("input that is asked for wrongly is refused") {
  const Workspace here;
  here.build("gcc", "int main(void) { return 0; }");
  const auto refusal = [&](const Words& flags) {
    const CommandResult result = here.breakpath(Words{"run", "program"} + flags);
    return result.status == 2 ? result.output : "";
  };
  CHECK(has(refusal({"--env", "8"}), "a name and a size"));
  CHECK(has(refusal({"--file", "in"}), "a path and a size"));
  CHECK(has(refusal({"--file", "in:1", "--file", "in:2"}), "only once"));
  CHECK(has(refusal({"--arg", "1M"}), "at most"));
  CHECK(has(refusal({"--seed", "missing"}), "missing"));
}

} // namespace breakpath::testing
