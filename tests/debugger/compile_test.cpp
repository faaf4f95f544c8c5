#include "debugger/binary/producer.h"
#include "debugger/compile/recompiler.h"
#include "debugger/compile/safe_flags.h"
#include "tests/debugger/sources_project.h"

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using frontend::Compiler;

CompileJob jobFor(Recompiler& recompiler, Compiler family, const ScratchProject& project,
                  Words flags) {
  return {recompiler.compilersFor(family, family == Compiler::Gcc ? "12" : "19").at(0),
          "src/main.c", project.folder.path(), std::move(flags)};
}

} // namespace

TEST_CASE("a compiler's version is read from its producer and from its banner") {
  CHECK(versionIn("GNU C++17 12.2.0 -mtune=generic --param x=1.5") == "12.2.0");
  CHECK(versionIn("GNU C17 13.2.1 20230801 (Red Hat 13.2.1-4) -g") == "13.2.1");
  CHECK(versionIn("gcc (Debian 12.2.0-14) 12.2.0\nCopyright 1.0") == "12.2.0");
  CHECK(versionIn("Debian clang version 19.1.7 (3~deb12u1)") == "19.1.7");
  CHECK(versionIn("rustc").empty());
}

TEST_CASE("only flags that shape code reach a compiler") {
  const Words harmless{"-DA=1 2",      "-O2", "-std=c11", "-fPIC", "-fcf-protection=full",
                       "-march=x86-64"};
  CHECK(safeFlags(harmless, "/", false) == harmless);
  CHECK(safeFlags({"-I", "a", "--param", "b=1", "-ffile-prefix-map=c=d", "-D"}, "/", false) ==
        Words{"-Ia", "--param=b=1", "-fmacro-prefix-map=c=d"});
  CHECK(safeFlags({"-fplugin=x.so",
                   "-fpass-plugin=x.so",
                   "-load",
                   "x.so",
                   "-B.",
                   "-specs=x",
                   "-wrapper",
                   "x",
                   "--config=x",
                   "@x",
                   "-o",
                   "-DX",
                   "-MF",
                   "x",
                   "-MJ",
                   "x",
                   "-MD",
                   "-save-temps",
                   "-fdump-tree-all",
                   "-ftime-trace",
                   "-fstack-usage",
                   "-fmodules",
                   "-fopt-info-all=x",
                   "-fprofile-generate",
                   "--coverage",
                   "-Wa,-a=x",
                   "-mllvm",
                   "-O1",
                   "-gsplit-dwarf",
                   "-flto",
                   "other.c"},
                  "/", false)
            .empty());
}

TEST_CASE("compiling leaves the user's tree alone, and skips flags that the compiler lacks") {
  const ScratchProject project;
  const TemporaryFolder cache;
  project.write("src/main.c", "const char* text = TEXT;\n");
  const std::string before = project.shell("find .");
  Recompiler recompiler({.cache = cache.path()});
  for (const Compiler family : {Compiler::Gcc, Compiler::Clang}) {
    const Compiled compiled = recompiler.compile(jobFor(
        recompiler, family, project,
        {"-DTEXT=\"$(touch x); `y`\"", "-fno-such-thing", "-save-temps", "-MD", "-o", "x.o"}));
    CHECK(compiled.errors == "");
    CHECK(compiled.object.find("$(touch x); `y`") != std::string::npos);
    CHECK(firstErrorIn(recompiler.compile(jobFor(recompiler, family, project, {})).errors)
              .find("TEXT") != std::string::npos);
  }
  CHECK(project.shell("find .") == before);
}

TEST_CASE("the cache answers only while every file is the same") {
  const ScratchProject project;
  const TemporaryFolder cache;
  project.write("src/main.c", "#include <sub dir/a$#.h>\nconst char* text = TEXT;\n");
  project.write("late/sub dir/a$#.h", "#define TEXT \"first\"\n");
  const auto compiles = [&](const char* text, const fs::path& folder) {
    Recompiler recompiler({.cache = folder});
    const Compiled compiled =
        recompiler.compile(jobFor(recompiler, Compiler::Gcc, project, {"-Iearly", "-Ilate"}));
    CHECK(compiled.object.find(text) != std::string::npos);
    return recompiler.compilations() == 1;
  };
  CHECK(compiles("first", cache.path()));
  project.shell("touch src/main.c other.txt");
  CHECK_FALSE(compiles("first", cache.path()));
  project.write("late/sub dir/a$#.h", "#define TEXT \"other\"\n");
  CHECK(compiles("other", cache.path()));
  project.write("early/sub dir/a$#.h", "#define TEXT \"nearer\"\n");
  CHECK(compiles("nearer", cache.path()));
  for (const fs::path& entry : fs::directory_iterator(cache.path()))
    fs::resize_file(entry, fs::file_size(entry) - 9);
  CHECK(compiles("nearer", cache.path()));
  CHECK(compiles("nearer", project.folder / "other.txt/cache"));
}

TEST_CASE("the cache drops what was used longest ago") {
  const TemporaryFolder folder;
  const frontend::DiskCache cache(folder.path(), 2500);
  for (const char* name : {"a", "b", "c", "d"}) cache.write(name, std::string(1000, 'x'));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("work is spread, counted and stopped") {
  Words shown;
  Recompiler recompiler({3, [&](const std::string& text) { shown.push_back(text); }});
  std::array<int, 3> visits{};
  recompiler.forEach("Work", visits.size(), [&](size_t index) { ++visits[index]; });
  CHECK(visits == std::array{1, 1, 1});
  CHECK(shown == Words{"Work: 0 of 3", "Work: 1 of 3", "Work: 2 of 3", ""});

  int questions = 0;
  const Recompiler stopped({.shouldStop = [&] { return ++questions > 2; }});
  CHECK(firstErrorIn(stopped.run({"sleep", "1000"}, {}).output) == "there was no time left");
}
