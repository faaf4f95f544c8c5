#include "tests/debugger/sources_project.h"

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;
using doctest::Contains;

namespace {

constexpr const char* trivial = "int main(int argc, char** argv) { return argc + 1; }\n";

doctest::String refusalOf(const ScratchProject& project, const SourceOptions& options = {},
                          const char* binary = "program") {
  return project.refusal(options, binary).c_str();
}

constexpr const char* configurable = R"(#include <assert.h>
#include <stdio.h>
#ifndef SIZE
#define SIZE 8
#endif
#ifndef SLOTS
#define SLOTS 2
#endif
#ifndef SHOW
#define SHOW show
#endif
int table[SLOTS];
void show(int n) { printf("%d\n", n); }
void hide(int n) { table[0] = n; }
#ifdef FUNCTION
void extra(void) {}
#endif
int main(int argc, char** argv) {
  char text[SIZE];
#ifdef VARIABLE
  int spare = 0;
#endif
  text[0] = argc;
#ifdef STATEMENT
  argc++;
#endif
  table[1] = argc;
  assert(argc > 0);
  SHOW(text[0]);
  return 0;
}
)";

} // namespace

TEST_CASE("what is no program is refused with its cause") {
  const ScratchProject project;
  project.build("gcc", trivial);
  project.write("script", "#!/bin/sh\n");
  project.write("empty", "");
  project.shell(
      "mkdir folder && cp program locked && chmod -x locked && head -c 900 program > cut &&"
      "gcc -g -c main.c && ar rc main.a main.o && gcc -g -shared main.c -o main.so &&"
      "gcc -g -static main.c -o static && gcc -g -static-pie main.c -o static-pie &&"
      "gcc main.c -o bare && gcc -g -fsanitize=address main.c -o sanitized &&"
      "clang-19 -g --target=aarch64-linux-gnu -c main.c -o foreign &&"
      "objcopy --update-section .debug_info=main.c program garbled");
  for (const auto& [name, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"absent", "does not exist"},
           {"folder", "is a directory"},
           {"script", "is a script"},
           {"empty", "is not an executable"},
           {"main.c", "is not an executable"},
           {"locked", "chmod +x"},
           {"cut", "is damaged"},
           {"garbled", "is damaged"},
           {"main.o", "is an object file"},
           {"main.a", "is a static library"},
           {"main.so", "is a shared library"},
           {"static", "statically linked"},
           {"static-pie", "statically linked"},
           {"bare", "has no debug info"},
           {"sanitized", "with a sanitizer"},
           {"foreign", "another architecture"}})
    CHECK(refusalOf(project, {}, name) == Contains(cause));
  CHECK_NOTHROW(checkExecutable(project.folder / "program"));
  CHECK_THROWS_AS(checkExecutable(project.folder / "bare"), UserError);
}

TEST_CASE("a build that cannot be followed is refused with its cause") {
  const ScratchProject project;
  project.write("main.c", trivial);
  project.write("other.c", "int other(int n) { return n; }\n");
  for (const std::string& compiler : bothCompilers)
    for (const auto& [flags, cause] : std::initializer_list<std::pair<const char*, const char*>>{
             {" -g -O2", "with optimisation"},
             {" -gdwarf-4 -Og -fno-omit-frame-pointer", "with optimisation"},
             {" -g -O2 -gno-record-gcc-switches", "with optimisation"},
             {" -g1", "line tables only"},
             {" other.o", "main function"}}) {
      CAPTURE(compiler + flags);
      project.shell(compiler + " -g -c other.c");
      project.shell(compiler + flags + " main.c -o program");
      CHECK(refusalOf(project) == Contains(cause));
    }
}

TEST_CASE("a macro that the build had and the parse has not, or the reverse, is refused by line") {
  for (const std::string& compiler : bothCompilers) {
    const ScratchProject project;
    struct Case {
      std::string flag;
      const char* where;
      bool matters = true;
    };
    const std::vector<Case> cases{
        {"-DSLOTS=3", "main.c:12:"},   {"-DFUNCTION", "main.c:16:", false},
        {"-DSIZE=9", "main.c:19:"},    {"-DVARIABLE", "main.c:21:"},
        {"-DSTATEMENT", "main.c:25:"}, {"-DNDEBUG", "main.c:28:"},
        {"-DSHOW=hide", "main.c:29:"}};
    for (const Case& option : cases) {
      CAPTURE(compiler + " " + option.flag);
      project.build(compiler + " " + option.flag, configurable);
      CHECK(refusalOf(project) == Contains(option.where));
      CHECK(refusalOf(project) == Contains("--cflags"));
      CHECK(project.refusal({.flags = {option.flag}}) == "accepted");
    }
    // An unused function that only the parse has does no harm.
    project.build(compiler, configurable);
    for (const Case& option : cases)
      CHECK(refusalOf(project, {.flags = {option.flag}}) ==
            Contains(option.matters ? option.where : "accepted"));
  }
}

TEST_CASE("an edited source is refused, but not one with other line ends") {
  for (const std::string compiler : {"clang-19", "clang-19 -gdwarf-4", "gcc"}) {
    CAPTURE(compiler);
    const ScratchProject project;
    project.build(compiler, configurable);
    project.shell("touch -d '1 hour ago' program");
    for (const std::string edit : {"1i // a new line", "s/  table.1. = argc;//", "s/text/words/",
                                   "s/^  /        /", "s/argc > 0);/&\\n  hide(1);/"}) {
      CAPTURE(edit);
      project.write("main.c", configurable);
      project.shell("sed -i '" + edit + "' main.c");
      CHECK(refusalOf(project) == Contains("main.c"));
      CHECK(refusalOf(project) == Contains("build the program again"));
    }
    project.write("main.c", configurable);
    project.shell("sed -i 's/$/\\r/' main.c");
    CHECK(project.refusal() == "accepted");
  }
}

TEST_CASE("what compilers fold, drop or add is no reason to refuse") {
  for (const std::string compiler : {"clang-19", "gcc", "gcc --coverage -finstrument-functions"}) {
    CAPTURE(compiler);
    const ScratchProject project;
    project.build(compiler + " -ffunction-sections -Wl,--gc-sections", R"(#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
struct Tail { int count; int items[]; } tail = {2, {1, 2}};
struct Big { char bytes[9000]; } big;
static int unusedVariable;
static void unusedFunction(void) { puts("never"); }
void dropped(void) { puts("never"); }
inline int onlyInline(int n) { return n; }
static inline __attribute__((always_inline)) void nothing(void) {}
static void release(int* p) { *p = 0; }
__attribute__((noreturn)) static void die(void) { exit(1); }
static int real(int n) { return n; }
int alias(int) __attribute__((alias("real")));
int main(int argc, char** argv) {
  unsigned count = argc;
  int unused;
  static const int constant = 4;
  __attribute__((cleanup(release))) int guarded = 1;
  struct Big copy = big;
  char text[16];
  fd_set set;
  FD_ZERO(&set);
  argc = argc;
  argc += 0;
  nothing();
  strlen(argv[0]);
  printf("");
  assert(count >= 0);
  assert(sizeof(int) == 4);
  if (sizeof(int) == 2) { int dead = 1; puts("dead"); }
  if (count < 0) puts("folded");
  if (argc && 0) puts("folded");
  sprintf(text, "%s", argv[0]);
  fprintf(stderr, "x");
  printf("%c", constant);
  for (;
       argc > 5 && count > 7;
       )
    argc--;
  if (argc > 9) {
    die();
    puts("dead");
  }
  return alias(tail.count);
  puts("dead");
}
)");
    CHECK(project.refusal() == "accepted");
    project.shell("touch -d '1 hour ago' program");
    CHECK(project.refusal() == "accepted");
  }
}
