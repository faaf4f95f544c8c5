// A parse from the cache must be the one that the files would give now.
#include "frontend/parse.h"
#include "support/files.h"
#include "tests/frontend/print.h"

#include <doctest/doctest.h>

namespace breakpath::test {
namespace {

namespace fs = std::filesystem;

struct Project {
  Project() {
    for (const char* name : {"near", "far"}) fs::create_directory(folder / name);
    writeFile(folder / "far/limit.h", "#define LIMIT 1\n");
    writeFile(folder / "a.c", R"(#include <limit.h>
#if __has_include("extra.h")
#define EXTRA 50
#endif
#ifndef EXTRA
#define EXTRA 0
#endif
int limit(void) { return LIMIT + EXTRA; })");
    writeFile(folder / "b.cpp", R"(struct S { virtual ~S() {} long double d = 1.5; };
const char* name(int n) {
  try { switch (n) { case 1 ... 4: throw S(); default: return "other"; } } catch (S&) { return "s"; }
})");
  }

  std::string parse(const fs::path& cache) {
    parsed = 0;
    const ir::Program program = frontend::parseProgram(
        {{"a.c", folder.path(), flags}, {"b.cpp", folder.path()}},
        {.showProgress = [&](const std::string& text) { parsed += !text.empty(); }}, cache);
    std::string text;
    for (const ir::Function& function : program.functions)
      text += function.linkName + '\n' + print(program, function);
    for (const ir::File& file : program.files) text += file.path + file.md5;
    return text;
  }

  /// How many units had to be parsed.
  int parseAgain() {
    const std::string fresh = parse({});
    CHECK(parse(folder / "cache") == fresh);
    return parsed;
  }

  TemporaryFolder folder;
  std::vector<std::string> flags{"-Inear", "-Ifar"};
  int parsed = 0;
};

TEST_CASE("a second parse reads only the units that an edit reaches") {
  Project project;
  const TemporaryFolder& folder = project.folder;
  REQUIRE(project.parseAgain() == 2);
  REQUIRE(project.parseAgain() == 0);
  SUBCASE("a header changes, and keeps its size and time") {
    const auto time = fs::last_write_time(folder / "far/limit.h");
    writeFile(folder / "far/limit.h", "#define LIMIT 2\n");
    fs::last_write_time(folder / "far/limit.h", time);
  }
  SUBCASE("a nearer header hides it") { writeFile(folder / "near/limit.h", "#define LIMIT 3\n"); }
  SUBCASE("a header that was only asked for appears") { writeFile(folder / "extra.h", ""); }
  SUBCASE("a folder turns into a link") {
    fs::rename(folder / "far", folder / "moved");
    fs::create_directory_symlink("moved", folder / "far");
  }
  SUBCASE("a flag changes") { project.flags.emplace_back("-DEXTRA=7"); }
  CHECK(project.parseAgain() == 1);
  CHECK(project.parseAgain() == 0);
}

TEST_CASE("a damaged cache of parses only costs time") {
  Project project;
  project.parseAgain();
  for (const fs::path& entry : fs::directory_iterator(project.folder / "cache"))
    fs::resize_file(entry, fs::file_size(entry) - 9);
  CHECK(project.parseAgain() == 2);
  CHECK(project.parse(project.folder / "a.c/cache") == project.parse({}));
}

} // namespace
} // namespace breakpath::test
