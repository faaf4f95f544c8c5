#include "debugger/build/build.h"
#include "tests/debugger/sources_project.h"

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;
using doctest::Contains;

namespace {

/// The mismatches or the refusal, or else "proved" and the notes.
doctest::String verdictOn(const ScratchProject& project, const SourceOptions& options = {},
                          const char* binary = "program") {
  static const TemporaryFolder cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  const Cancellation never;
  BuildReport report;
  try {
    Sources sources;
    Build(project.folder / binary, options, never).loadSources(sources, report, [] {});
  } catch (const UserError& error) {
    return (error.what() + ("\n" + error.remedy())).c_str();
  }
  std::string text = report.mismatches.empty() ? "proved" : "";
  for (const SourceMismatch& mismatch : report.mismatches) text += mismatch.message;
  for (const BuildNote& note : report.notes)
    if (note.kind != "copy") text += "\n" + note.message;
  return text.c_str();
}

constexpr const char* varied = R"(#include <assert.h>
#include <stdio.h>
#include <string.h>
static __thread int calls = 5;
__thread int other;
static const short steps[] = {11, 12, 13};
static const char* const names[] = {"first", "second"};
int shared[4] = {21, 22}, spare[4];
extern int optional(void) __attribute__((weak));
void unused(void) { puts("unused"); }
__attribute__((noinline)) static int up(int n) { return n + 31; }
__attribute__((noinline)) static int down(int n) { return n - 32; }
int (*chosen)(int) = up;
int pick(int n) {
  switch (n) {
  case 1: return up(n);
  case 2: return down(n);
  case 3: return puts(names[n & calls]);
  case 4: return steps[calls++] + other;
  case 5: return shared[calls] * 2.5;
  case 6: return chosen == down;
  }
  return optional ? optional() : 0;
}
int main(int argc, char** argv) {
  char text[10];
  assert(argc > 0);
  strcpy(text, argv[0]);
  return printf("%s\n", text) + pick(argc) + spare[argc];
}
)";

/// As if a compiler that the machine lacks had built it.
void changeProducer(const ScratchProject& project) {
  project.shell(R"(sed -i -E 's/(GNU C[0-9]+ [0-9]+|clang version 19)\.[0-9]\./\1.9./g' program)");
}

} // namespace

TEST_CASE("correct builds are proved with no flag") {
  const ScratchProject project;
  for (const std::string& compiler : bothCompilers)
    for (const char* flags :
         {"", " -fPIC -fstack-protector-strong -fcf-protection -Wl,-z,relro,-z,now",
          " -fno-pie -no-pie", " -fstack-protector-all -fno-plt -fcommon",
          (" -ffunction-sections -fdata-sections -Wl,--gc-sections -fuse-ld=lld "
           "-B/usr/lib/llvm-19/bin"),
          " -O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection",
          " -Os -fPIC", " -O1 -gsplit-dwarf"}) {
      CAPTURE(compiler + flags);
      project.build(compiler + flags, varied);
      CHECK(verdictOn(project) == "proved");
    }
}

TEST_CASE("an edit shows wherever it lands in the binary") {
  const ScratchProject project;
  for (const std::string compiler : {"gcc", "clang-19 -gdwarf-4", "gcc -O2"}) {
    project.build(compiler, varied);
    for (const auto& [edit, name] : std::initializer_list<std::pair<std::string, const char*>>{
             {"s/+ 31/+ 30/", "`up`"},
             {"s/12, 13/12, 14/", "`steps`"},
             {"s/21, 22/21, 23/", "`shared`"},
             {"s/calls = 5/calls = 6/", "`calls`"},
             {"s/= up;/= down;/", "`chosen`"},
             {"s/second/secund/", "is not what the source compiles to"},
             {"s/2\\.5/3.5/", "`pick`"},
             {"s/case 1/case 0/;s/case 2/case 1/;s/case 0/case 2/", "`pick`"},
             {"s/+ spare/+shared/", "`main`"},
             {"s/text.10./text[11]/", "`text`"}}) {
      INFO(compiler, " ", edit);
      project.write("main.c", varied);
      project.shell("sed -i '" + edit + "' main.c && touch program");
      // The optimiser spreads one edit over several functions.
      CHECK(verdictOn(project) == Contains(compiler.ends_with("-O2") ? "is not what" : name));
    }
  }
}

TEST_CASE("C++ is proved under its standard, and an edited handler is not") {
  const ScratchProject project;
  const std::string part = "inline int twice(int n) { static int calls = 2; return n * calls++; }\n"
                           "inline const char* names[] = {\"one\", \"two\"};\n"
                           "struct Shape { virtual int sides() { return 3; } };\n";
  project.write("part.cpp", part + "int part(int n) { if (n) throw n; return "
                                   "twice(Shape().sides()) + *names[n] + *\"own\"; }\n");
  for (const std::string compiler : {"g++", "clang++-19 -gdwarf-4"}) {
    CAPTURE(compiler);
    project.write("main.cpp", part + "int part(int);\nint main(int argc, char**) {\n  try { return "
                                     "part(argc) + twice(__cplusplus) + *names[argc]; }\n"
                                     "  catch (int ) { return Shape().sides(); }\n}\n");
    project.shell(compiler + " -g -std=gnu++20 main.cpp part.cpp -o program");
    CHECK(verdictOn(project) == Contains("proved"));
    project.shell("sed -i 's/catch (int )/catch (long)/' main.cpp && touch program");
    CHECK(verdictOn(project) == Contains("`main`"));
  }
}

TEST_CASE("flags that nothing records are found") {
  const ScratchProject project;
  const std::string source = R"(#include <assert.h>
#ifndef SIZE
#define SIZE 8
#endif
#ifdef LEGACY
#define FIRST 1
#else
#define FIRST 0
#endif
int table[SIZE];
int main(int argc, char** argv) {
  assert(argc > 0);
  table[argc + FIRST] = **argv;
  return argc < LIMIT;
}
)";
  for (const std::string& compiler : bothCompilers) {
    project.build(compiler + " -DLIMIT=70 -DSIZE=300 -DLEGACY -DNDEBUG", source);
    CHECK(verdictOn(project) ==
          Contains("proved\nmain.c was read with -DLEGACY -DLIMIT=70 -DNDEBUG -DSIZE=300,"));
    project.build(compiler + " -O2 '-DLIMIT=argv[1][0]'", source);
    CHECK(verdictOn(project) == Contains("may have defined LIMIT"));
  }
  project.build("clang-19 -DLIMIT=2 -funsigned-char", source);
  CHECK(verdictOn(project, {.flags = {"-DLIMIT=2"}}) ==
        Contains("proved\nmain.c was read with -funsigned-char,"));
}

TEST_CASE("the names of files and the time of the build are no difference") {
  for (const std::string& compiler : bothCompilers) {
    const ScratchProject project;
    project.write("old/include/where.h", "static const char* where(void) { return __FILE__; }\n");
    project.write("old/main.c", "#include <stdio.h>\n#include <where.h>\n"
                                "int main(void) { return puts(where()) + puts(\"in \" __FILE__) + "
                                "puts(__DATE__ \" \" __TIME__); }\n");
    project.shell("cd old && SOURCE_DATE_EPOCH=1000000 " + compiler +
                  " -g -Iinclude $PWD/main.c -o program && mv ../old ../new");
    CHECK(verdictOn(project, {}, "new/program") == "proved");
  }
}

TEST_CASE("the header that the debug info names wins over an installed one") {
  for (const std::string& compiler : bothCompilers) {
    const ScratchProject project;
    project.write("include/net/if.h", "static int own(int n) { return n; }\n");
    project.write("deep/down/macros.h", "#define ONE 1\n");
    project.build(
        compiler + " -Iinclude -Ideep/down",
        "#include <macros.h>\n#include <net/if.h>\nint main(void) { return own(ONE); }\n");
    CHECK(verdictOn(project) == Contains("proved"));
    CHECK(verdictOn(project) == Contains("/include,"));
  }
}

TEST_CASE("a stale precompiled header proves nothing") {
  const ScratchProject project;
  project.write("limit.h", "#define LIMIT 9\n");
  project.shell("gcc -g limit.h");
  project.build("gcc", "#include \"limit.h\"\nint main(int n, char** v) { return n < LIMIT; }\n");
  project.write("limit.h", "#define LIMIT 8\n");
  CHECK(verdictOn(project) == Contains("`main`"));
}

TEST_CASE("of a file's entries in a database, the one that gives the code is taken") {
  const ScratchProject project;
  const std::string start = R"({"file": "main.c", "directory": ")" +
                            project.folder.path().string() + R"(", "command": "cc -c main.c )";
  project.write("compile_commands.json",
                "[" + start + "-DTEST=n<1\"}, " + start + "-DTEST=n>2\"}]");
  for (const char* test : {"n<1", "n>2"}) {
    project.build(std::string("gcc '-DTEST=") + test + "'",
                  "int main(int n, char** v) { return TEST; }\n");
    CHECK(verdictOn(project) == "proved");
  }
}

TEST_CASE("a source sees the version of the GCC that built it") {
  const ScratchProject project;
  project.build("gcc", "char minor[__GNUC_MINOR__ + 1];\nint main(void) { return minor[0]; }\n");
  changeProducer(project);
  CHECK(project.refusal().find("`minor` has 10 bytes in the source") != std::string::npos);
}

TEST_CASE("without the unit's compiler, another version or the checksums may prove it") {
  const ScratchProject project;
  const std::string source = "int main(int n, char** v) { return n < 8 && n > LEAST; }\n";
  project.build("gcc", "#define LEAST 1\n" + source);
  changeProducer(project);
  CHECK(verdictOn(project) == "proved");
  project.write("main.c", "#define LEAST 2\n" + source);
  CHECK(verdictOn(project) == Contains("is not on this machine"));

  // No flag that is tried gives this code, just as no other compiler would.
  const std::string unusual = "clang-19 -mno-red-zone";
  project.build(unusual, "#define LEAST 1\n" + source);
  CHECK(verdictOn(project) == Contains("`main`"));
  changeProducer(project);
  CHECK(verdictOn(project) == "proved");
  project.write("least.h", "#define LEAST 1\n");
  for (const char* start : {"#include \"least.h\"\n", "#ifndef LEAST\n#define LEAST 1\n#endif\n"}) {
    project.build(unusual, start + source);
    changeProducer(project);
    CHECK(verdictOn(project) == Contains("is not on this machine"));
  }
}
