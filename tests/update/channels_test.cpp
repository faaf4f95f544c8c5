// Arguments, variables, files and further checks, through all that carries inputs from run to run.
#include "tests/update/project.h"

using namespace breakpath;
using namespace breakpath::testing;

namespace {

const std::string tool = R"(#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  FILE *file = fopen("table", "r");
  int first = fgetc(file), total = 2147483640;
  if (argv[1][0] == '+') total += 3;
  if (getenv("MODE")[0] == 'x') total += 3;
  if (first * first == 1681) total += 1;
  return total & 1;
}
)";
const std::string flags =
    " --stdin 0 --arg 1 --env MODE:1 --file table:1 --coverage path --check signed-overflow";

} // namespace

TEST_CASE("an update keeps every channel and the further checks") {
  Project here;
  here.compile(tool);
  const Written first = here.make("run program --out out" + flags);
  REQUIRE(first.stats().paths == 8);
  CHECK(first.bugs().empty());
  CHECK(here.make("update --check program --from out").says("is up to date."));

  here.compile(replaced(tool, "total += 1", "total += 2"));
  const Written updated = here.make("update program --from out");
  CHECK(updated.bugs() == "8 signed-overflow\n");
  CHECK(updated.stats().testsKept >= 7);
  CHECK(here.make("run program --jobs 2 --out two" + flags, "two").bugs() == updated.bugs());
  CHECK(here.make("update program --from out --check none").bugs().empty());
}
