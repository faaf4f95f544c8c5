// A header of the user's is the user's code, whether its folder was named or had to be guessed.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

TEST_CASE("a bug in a header of another folder is placed there") {
  const Workspace here;
  here.write("include/marks.h", "static inline void mark(int at) {\n"
                                "  char marks[4];\n"
                                "  marks[at] = 1;\n"
                                "}\n");
  const std::string source = "#include <marks.h>\nint main(void) { mark(4); }\n";
  here.write("src/main.c", source);
  here.write("src/main.cpp", source);
  for (const Words& build : {Words{"gcc", "src/main.c"}, Words{"clang++-19", "src/main.cpp"}}) {
    here.must(build + Words{"-g", "-Iinclude", "-o", "program"});
    for (const Words& flags : {Words{}, Words{"--cflags=-Iinclude"}}) {
      const Report report = here.analyze(flags);
      INFO(report.output);
      CHECK(report.findings() == std::set<std::string>{"3 out-of-bounds-write"});
    }
  }
}

} // namespace
} // namespace breakpath::testing
