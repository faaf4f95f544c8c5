// Coverage speaks of conditions and functions as they are written.
#include "tests/report/reporting.h"

using namespace breakpath;
using namespace breakpath::testing;

TEST_CASE("the sides of a condition are those of its text, with its negations") {
  Reporting here;
  here.compile(R"(#include <assert.h>
#define unlikely(x) __builtin_expect(!!(x), 0)
#define BOTH(x, y) ((x) && (y))
int main(void) {
  int one = 1, zero = 0, n = 0;
  if (!one) ++n;
  if (!!one) ++n;
  if (! (
      one | zero)) ++n;
  if (!zero && !(one > 1)) ++n;
  if (!(zero || one)) ++n;
  do ++n; while (!one);
  n += !one ? 1 : 2;
  if (unlikely(!one) || !unlikely(!one)) ++n;
  assert(!zero);
  if (!BOTH(one, zero)) ++n;
})");
  std::string taken;
  const Written run = here.make("run program --stdin 0 --out out");
  for (const auto& [place, decision] : run.reportData.coverage.ofFile(0).decisions)
    taken += decision.condition + (decision.branches[0] & suite::Coverage::Reached ? " T" : "") +
             (decision.branches[1] & suite::Coverage::Reached ? " F" : "") + '\n';
  CHECK(taken == R"(`!one` F
`!!one` T
`! ( one | zero)` F
`!zero` T
`!(one > 1)` T
`zero` F
`one` T
`!one` F
`!one` F
a condition in `unlikely(!one)` F
a condition in `!unlikely(!one)` T
a condition in `assert(!zero)` T
a condition in `BOTH(one, zero)` T
a condition in `BOTH(one, zero)` F
)");
  CHECK(has(here.report("out --format lcov"), "BRDA:6,0,0,0\nBRDA:6,0,1,1\n"));
}

TEST_CASE("lcov has no branches on a line whose paths all end at a bug before them") {
  Reporting here;
  here.compile("int main(void) {\n  int* none = 0;\n  if (*none)\n    return none ? 1 : 2;\n}\n");
  here.make("run program --out out");
  const std::string lcov = here.report("out --format lcov");
  CHECK(has(lcov, "\nDA:3,1\n"));
  CHECK_FALSE(has(lcov, "BRDA:3,"));
  CHECK(has(lcov, "BRDA:4,0,0,-\n"));
}

TEST_CASE("lcov has no function that was not reached with a line that was") {
  Reporting here;
  here.write("nested.cpp", "void spare() {}\nint main() {\n  auto never = [] { return 1; };\n}\n");
  here.make("run nested.cpp --out out");
  const std::string lcov = here.report("out --format lcov");
  CHECK(has(lcov, "FNDA:0,spare"));
  CHECK_FALSE(has(lcov, "lambda"));
}

TEST_CASE("the text report has the coverage of each function") {
  Reporting here;
  here.compile(cinema + "void spare(void) {}\n");
  here.make("run program --stdin 2 --out out");
  const std::string text = here.report("out");
  INFO(text);
  CHECK(has(text, "never reached:\n        0/0 branches       0/1 lines  never at program.c:4\n"));
  CHECK(has(text, " 2/2 branches       3/3 lines  book at program.c:5\n"));
  CHECK(has(text, "no call leads to:\n        0/0 branches       0/1 lines  spare at"));
}
