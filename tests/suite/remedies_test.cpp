// A remedy is chosen by words of the message, so these are the messages of real runs.
#include "tests/update/project.h"

using namespace breakpath;
using namespace breakpath::testing;

TEST_CASE("each reason is printed with its own remedy, however many others there are") {
  Project here;
  std::string source = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                       "int main(void) {\n"
                       "  if (getchar() == 'f') return fork();\n"
                       "  if (getchar() == 'r') return drand48() > 2;\n";
  for (int line = 0; line < 12; ++line) source += "  div(getchar(), 3);\n";
  here.compile(source + "  for (;;) if (rand() % 2) putchar(rand());\n}\n");
  const Written run = here.make("run program --coverage path --max-depth 6 --out out");
  INFO(run.output);
  CHECK(run.says("and 2 more in report.json\n    remedy: Only one value was tried"));
  CHECK(run.says("the program forks\n    remedy: Threads and other processes"));
  CHECK(run.says("is not input\n    remedy: To try all of its results"));
  CHECK(run.says("(--max-depth)\n    remedy: Raise --max-depth"));
  CHECK(has(readFile(here / "out/report.json"), R"("remedy": "Raise --max-depth)"));
}

TEST_CASE("a run that has stopped prints the command that goes on") {
  Project here;
  here.compile("#include <stdio.h>\nint main(void) { return getchar() == 'a' ? 1 : 2; }");
  const std::string command = "run program --resume --out out";
  const Written cut = here.make("run program --max-paths 1 --out out");
  CHECK(cut.says("remedy: Raise --max-paths"));
  CHECK(cut.says(Project::product() + ' ' + command + '\n'));
  CHECK(here.make(command).isComplete());
}
