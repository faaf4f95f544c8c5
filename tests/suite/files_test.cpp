// Suites as checkouts and editors leave them, and files that are too large.
#include "suite/files/progress.h"
#include "support/error.h"
#include "tests/update/project.h"

using namespace breakpath;
using namespace breakpath::testing;

namespace {

const std::string quotient = R"(#include <stdio.h>
int main(void) {
  int c = getchar();
  if (c * c == 49) return 1;
  return c == '\r' ? 2 : 100 / (c - '\n');
}
)";

std::string asOnWindows(const std::string& text) {
  std::string saved = "\xef\xbb\xbf";
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
  return saved;
}

} // namespace

TEST_CASE("a suite with other line ends and byte-order marks is the same suite") {
  Project here;
  here.compile(quotient);
  here.make("run program --stdin 1 --out out");
  // Only from the second update on do the counts in the report stay as they are.
  here.make("update program --from out");
  const Written plain = here.make("update program --from out");
  const std::string report = here.breakpath(splitWords("report out")).output;
  for (const auto& [name, text] : here.snapshot("out"))
    here.write("out/" + name, asOnWindows(text));
  const auto checkedOut = here.snapshot("out");

  CHECK(here.breakpath(splitWords("report out")).output == report);
  const Written again = here.make("update program --from out");
  CHECK_FALSE(again.says("warning"));
  CHECK(again.tests == plain.tests);
  CHECK(again.stats().solverCalls == 0);
  CHECK(here.snapshot("out") == checkedOut);
  const std::string test = "out/" + plain.results.bugs.at(0).test;
  CHECK(has(here.breakpath({"replay", test, "program"}).output, "SIGFPE"));

  here.must({"iconv", "-f", "UTF-8", "-t", "UTF-16", "-o", "wide.json", test});
  CHECK(has(here.refusal("replay wide.json program"), "wide.json is in UTF-16"));
}

TEST_CASE("open paths are read one by one, whatever their strings hold") {
  const suite::Subtree odd{suite::NamedModel::of({{"a\"]},{\\", 1}}),
                           2,
                           3,
                           true,
                           {suite::NamedModel::of({{"open", 4}})}};
  const suite::Progress progress{.program = "open",
                                 .open = {odd, suite::Subtree{}},
                                 .stoppedBecause = "\"open\":[{",
                                 .splitPaths = {{5, {"]", true}}, {6, {}}}};
  const std::string text = suite::formatProgress(progress);
  CHECK(suite::formatProgress(suite::parseProgress(text, "progress")) == text);
  for (size_t size = 0; size + 1 < text.size(); ++size)
    CHECK_THROWS_AS(suite::parseProgress(text.substr(0, size), "progress"), UserError);
}

TEST_CASE("a file past its limit is refused unread") {
  Project here;
  here.compile(quotient);
  // They are holes, and reading one whole would take a terabyte.
  for (const std::string file : {"huge.json", "huge.ktest", "huge", "big/report.json"}) {
    here.write(file, "");
    std::filesystem::resize_file(here / file, uint64_t{1} << 40);
  }
  for (const std::string command :
       {"replay huge.json program", "run program --seed huge.ktest", "run program --seed huge",
        "run program --seed /dev/zero", "run program --range huge.json.."})
    CHECK_MESSAGE(has(here.refusal(command), "is larger than 128 MiB"), command);
  CHECK(has(here.refusal("report big"), "is larger than 2 GiB"));

  here.write("deep.json", std::string(100'000, '['));
  CHECK(has(here.refusal("replay deep.json program"), "nests too deep"));
}
