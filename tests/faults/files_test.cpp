// Sources, paths and compilation databases as people have them give the result of the clean form.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <fmt/core.h>

namespace breakpath::testing {
namespace {

const std::set<std::string> expected{"7 out-of-bounds-write"};

std::string sourceWith(std::string_view start, std::string_view text, std::string_view lineEnd) {
  const std::string lines = fmt::format("{}#include <stdio.h>\n"
                                        "int main(void) {{\n"
                                        "\tchar cells[SIZE]; int at = getchar();\n"
                                        "\tconst char* text = \"{}\";\n"
                                        "\tif (at < 0 || \\\n"
                                        "\t    at > SIZE) return 0;\n"
                                        "\t/* {} */ if (text[3] != 'e') cells[at] = 1;\n"
                                        "}}\n",
                                        start, text, text);
  std::string source;
  for (const char c : lines) source += c == '\n' ? std::string(lineEnd) : std::string(1, c);
  return source;
}

const std::string plainSource = sourceWith("", "cafx", "\n");

void checkFinds(const Report& report, const std::set<std::string>& findings = expected) {
  INFO(report.output);
  CHECK(report.findings() == findings);
  CHECK(report.complete);
  CHECK(report.stats.at("paths") == 4);
}

TEST_CASE("line ends, a byte-order mark, Latin-1, tabs and #line change nothing") {
  const Words size{"--cflags", "-DSIZE=6"};
  for (const std::string& compiler : compilers) {
    CAPTURE(compiler);
    const Workspace here;
    here.build(compiler, sourceWith("\xef\xbb\xbf", "caf\xc3\xa9", "\r\n"), {"-DSIZE=6"});
    checkFinds(here.analyze(size));
    here.build(compiler, sourceWith("", "caf\xe9", "\n"), {"-DSIZE=6"});
    checkFinds(here.analyze(size));
    here.build(compiler, sourceWith("#line 101 \"grammar.y\"\n", "cafx", "\n"), {"-DSIZE=6"});
    const Report generated = here.analyze(size);
    checkFinds(generated, {"107 out-of-bounds-write"});
    CHECK(contains(generated.output, "grammar.y:107"));
  }
}

TEST_CASE("paths may have blanks, accents, quotes, bytes that are no UTF-8, and symbolic links") {
  for (const std::string& compiler : compilers) {
    CAPTURE(compiler);
    const Workspace here;
    const std::string folder = "d\xc3\xa9j\xc3\xa0 'vu' $x/caf\xe9";
    here.write(folder + "/a b.c", plainSource);
    create_directory_symlink(here / folder, here / "link");
    here.must({compiler, "-g", "-DSIZE=6", "link/../caf\xe9/a b.c", "-o", folder + "/a b"});
    create_symlink("link/a b", here / "program");
    const Report report = here.analyze({"--cflags", "-DSIZE=6"}, folder + "/o u t");
    checkFinds(report);
    CHECK(contains(report.output, "cells[at] = 1"));
    CHECK(here.breakpath({"replay", folder + "/o u t", "link/a b"}).status != 2);
  }
}

TEST_CASE("a compilation database is read in all its forms") {
  const Workspace here;
  here.write("my src/main.c", "#include <size.h>\n#line 1\n" + plainSource);
  here.write("my headers/size.h", "#define SIZE (HALF * 2)\n");
  here.write("build/flags.rsp", "-I \"../my headers\"\r\n'-DHALF=(1 + 2)'\r\n");
  here.must(
      {"env", "-C", "build", "gcc", "-g", "@flags.rsp", "../my src/main.c", "-o", "../program"});
  const auto analyzeWith = [&](const std::string& folder, std::string_view entry,
                               std::string_view start = "") {
    here.write("build/compile_commands.json",
               fmt::format("{}[{{\"directory\": \"{}\",\r\n\"file\": \"../my src/main.c\", {}}}]",
                           start, folder, entry));
    return here.analyze({"-p", "build"});
  };
  checkFinds(analyzeWith(here / "build", R"("command": "ccache gcc -I'../my headers' )"
                                         R"(\"-DHALF=(1 + 2)\" -fconserve-stack -Wlogical-op )"
                                         R"(-mindirect-branch=thunk -fno-tree-vrp -MD -MF x.d )"
                                         R"(-Werror -c '../my src/main.c' -o main.o")"));
  checkFinds(analyzeWith(".",
                         R"("arguments": ["/usr/lib/ccache/cc", "@flags.rsp", "../my src/main.c"])",
                         "\xef\xbb\xbf"));

  remove(here / "build/flags.rsp");
  const CommandResult lost = here.breakpath({"run", "program", "-p", "build"});
  CHECK(lost.status == 2);
  CHECK_MESSAGE(contains(lost.output, "flags.rsp"), lost.output);
  here.write("build/compile_commands.json", "[{\"directory\": ");
  const CommandResult damaged = here.breakpath({"run", "program", "-p", "build"});
  CHECK(damaged.status == 2);
  CHECK_MESSAGE(contains(damaged.output, "compile_commands.json is damaged"), damaged.output);
}

} // namespace
} // namespace breakpath::testing
