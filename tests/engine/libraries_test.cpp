// Shared libraries of the user's own.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

constexpr const char* library = R"(#include <string.h>
static __thread int calls;
int cells[4];
static int ready;
__attribute__((constructor)) static void start(void) { ready = 3; }
int scaled(int index) { return index * ready + calls++; }
int lookUp(const char* word, int (*adjust)(int)) {
  if (strncmp(word, "go", 2) != 0) return 0;
  return cells[adjust(word[2] & 3)];
}
)";

constexpr const char* program = R"(#include <unistd.h>
extern int cells[4];
int scaled(int), lookUp(const char*, int (*)(int));
int main(void) {
  char word[3] = {0};
  read(0, word, sizeof word);
  cells[0] = getpid() > 0;
  return lookUp(word, scaled);
}
)";

void buildBoth(const Workspace& here, const std::string& compiler, const Words& flags) {
  here.write("table.c", library);
  here.must({compiler, "-g", "-shared", "-fPIC", "table.c", "-o", "libtable.so"});
  here.build(compiler, program, flags + Words{"-L.", "-ltable", "-Wl,-rpath,$ORIGIN"});
}

TEST_CASE("input is followed into a shared library with debug info") {
  for (const std::string& compiler : compilers) {
    for (const Words& flags : {Words{}, Words{"-fno-pie", "-no-pie"}}) {
      const Workspace here;
      buildBoth(here, compiler, flags);
      const Report report = here.analyze({"--stdin", "3", "--verify"});
      INFO(compiler, " ", flags.size(), "\n", report.output);
      CHECK(report.complete);
      CHECK(report.findings() == std::set<std::string>{"9 out-of-bounds-read"});
      CHECK(contains(report.output, "table.c:9"));
    }
  }
}

TEST_CASE("a library whose source is gone runs natively, and the report says so") {
  const Workspace here;
  buildBoth(here, "gcc", {});
  std::filesystem::remove(here / "table.c");
  const Report report = here.analyze({"--stdin", "3"});
  CHECK_FALSE(report.complete);
  CHECK(contains(report.output, "shared libraries run natively, because cannot find"));
}

} // namespace
} // namespace breakpath::testing
