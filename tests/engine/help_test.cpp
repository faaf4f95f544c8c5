#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {

TEST_CASE("`help` gives what --help gives") {
  const Workspace here;
  CHECK(here.breakpath({"help"}).output == here.breakpath({"--help"}).output);
  const CommandResult help = here.breakpath({"help", "run"});
  CHECK(help.status == 0);
  CHECK(help.output == here.breakpath({"run", "--help"}).output);
}

TEST_CASE("an unknown command or flag is answered with the nearest, if one is near") {
  const Workspace here;
  const std::pair<const char*, const char*> cases[] = {{"rnu program", "run"},
                                                       {"help reprot", "report"},
                                                       {"run program --max-tme 5", "--max-time"},
                                                       {"run program --stdn=4", "--stdin"},
                                                       {"run --cover path", "--coverage"},
                                                       {"report out --fromat html", "--format"},
                                                       {"frobnicate", nullptr},
                                                       {"run program --frobnicate", nullptr}};
  for (const auto& [typed, meant] : cases) {
    const CommandResult result = here.breakpath(splitWords(typed));
    INFO(result.output);
    CHECK(result.status == 2);
    CHECK(contains(result.output, "unknown"));
    CHECK(contains(result.output, std::string("did you mean `") + (meant ? meant : "")) == !!meant);
  }
}

} // namespace breakpath::testing
