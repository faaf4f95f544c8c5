#include "suite/bug_matching.h"

#include <doctest/doctest.h>

using namespace breakpath::suite;

namespace {

Finding bugAt(const std::string& file, const std::string& function, uint32_t line,
              const std::string& text, const std::string& test) {
  const Location location{.file = file, .caret = {line, 1}};
  return {.kind = breakpath::interp::BugKind::Abort,
          .location = location,
          .stack = {{function, location}},
          .test = test,
          .sourceLine = text};
}

} // namespace

TEST_CASE("a bug is known again after a move, an edit of its line, or a renaming") {
  const Finding old = bugAt("/here/a.c", "parse", 10, "abort();", "1");
  const auto remains = [&](const Finding& now) { return matchBugs({old}, {now}).added.empty(); };
  CHECK(remains(bugAt("/there/a.c", "parse", 50, "abort();", "2")));
  CHECK(remains(bugAt("/here/a.c", "parse", 50, "if(x)abort();", "1")));
  CHECK(remains(bugAt("/here/a.c", "read", 50, "abort();", "1")));
  CHECK_FALSE(remains(bugAt("/here/a.c", "read", 10, "abort();", "2")));
  CHECK_FALSE(remains(bugAt("/here/b.c", "parse", 10, "abort();", "1")));
}

TEST_CASE("of two bugs on lines that look alike, the one with the old input is the old one") {
  const BugChanges changes = matchBugs(
      {bugAt("a.c", "parse", 10, "abort();", "1")},
      {bugAt("a.c", "parse", 10, "abort();", "2"), bugAt("a.c", "parse", 12, "abort();", "1")});
  REQUIRE(changes.added.size() == 1);
  CHECK(changes.added[0].test == "2");
  CHECK(changes.gone.empty());
}
