#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

TEST_CASE("a search that cannot finish gets to the sides that it has not taken") {
  // Every step towards the bug is a false side, behind a loop with 2^20 paths that do not merge.
  const Workspace here;
  here.build("clang-19", R"(#include <stdio.h>
#include <stdlib.h>
static int noise(void) {
  int sum = 0;
  for (int i = 0; i < 20; i++) if (getchar() > 100) sum++;
  return sum;
}
#define STEP(c) noise(); if (getchar() != c) return noise();
int main(void) {
  STEP('d') STEP('e') STEP('e') STEP('p')
  abort();
})");
  const Report report =
      here.analyze({"--stdin", "104", "--coverage", "path", "--max-paths", "4000"});
  CHECK(report.findings() == std::set<std::string>{"11 abort"});
}

} // namespace
} // namespace breakpath::testing
