#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {

TEST_CASE("a task of SV-COMP is analyzed as either compiler has preprocessed it") {
  const Workspace here;
  here.write("task.c", R"(#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }
int main(void) {
  int linux = __VERIFIER_nondet_int();
  if (linux == 77) reach_error();
}
)");
  for (const std::string& compiler : compilers) {
    here.must({compiler, "-std=c11", "-E", "-P", "task.c", "-o", "task.i"});
    const std::string output = here.breakpath({"run", "task.i"}).output;
    INFO(output);
    CHECK(contains(output, "if (linux == 77) reach_error();"));
    CHECK(contains(output, "1 bug. The exploration is complete"));
  }
}

} // namespace breakpath::testing
