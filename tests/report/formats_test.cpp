// The text report, lcov, and tests for other tools.
#include "suite/files/ktest.h"
#include "support/error.h"
#include "tests/report/reporting.h"

using namespace breakpath;
using namespace breakpath::testing;
using namespace std::string_literals;
using debugger::Channel;

namespace {

std::string counted32(const std::string& bytes) {
  return std::string(3, '\0') + static_cast<char>(bytes.size()) + bytes;
}

std::string number32(char number) { return std::string(3, '\0') + number; }

} // namespace

TEST_CASE("text and lcov say what the run found and reached") {
  for (const std::string& compiler : compilers) {
    Reporting here;
    here.build(compiler, cinema);
    const Written run = here.make("run program --stdin 2 --out out");
    const std::string text = here.report("out");
    CHECK(text.starts_with(run.output.substr(0, run.output.find("\n\n"))));
    CHECK(has(text, "program.c:6:12: `seat > 8` is false"));
    CHECK(has(text, "1 bug. The exploration is complete for 2 bytes of standard input."));
    CHECK(has(text, "Reached 7 of 9 branches (77%) and 10 of 12 lines."));

    here.report("out --format lcov --out out.info");
    const std::string lcov = readFile(here / "out.info");
    INFO(lcov);
    for (const char* line : {"FNDA:0,never", "FNDA:1,book", "DA:4,0", "DA:7,1", "DA:16,0",
                             "DA:17,1", "BRDA:15,0,0,0", "BRDA:15,0,1,1", "BRDA:12,0,2,1"})
      CHECK(has(lcov, "\n"s + line + "\n"));
    const std::string summary =
        here.must(splitWords("lcov --summary out.info --rc lcov_branch_coverage=1"));
    CHECK(has(summary, "(10 of 12 lines)"));
    CHECK(has(summary, "(7 of 9 branches)"));
  }
}

TEST_CASE("lcov leaves out what only the machine may have reached") {
  Reporting here;
  here.compile(R"(int main(void) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 1000000; ++i)
      if (i == 999999)
        sum = 1;
    if (sum == 2)
      return 1;
  })");
  here.make("run program --out out");
  const std::string lcov = here.report("out --format lcov");
  CHECK_FALSE(has(lcov, "\nDA:5,"));
  CHECK(has(lcov, "\nDA:7,0"));
}

TEST_CASE("sources are found where they have moved, and not shown once they have changed") {
  Reporting here;
  here.compile(cinema);
  here.make("run program --stdin 2 --out out");
  std::filesystem::remove(here / "program.c");
  CHECK(has(here.report("out"), "program.c cannot be read"));

  std::string windows = "\xef\xbb\xbf";
  for (const char c : cinema) windows += c == '\n' ? "\r\n" : std::string(1, c);
  here.write("checkout/program.c", windows);
  for (const std::string& flag :
       {"--source-root checkout"s, "--source-map " + (here / "").string() + "=checkout"}) {
    const std::string text = here.report("out " + flag);
    CHECK(has(text, "checkout/program.c:7:"));
    CHECK(has(text, "seats[seat] = 1;\n"));
    CHECK_FALSE(has(text, "warning"));
  }

  here.write("program.c", "\n\n\n\n\n\nprivate words\n");
  CHECK(has(here.report("out"), "program.c has changed since it was analyzed"));
  for (const char* format : {"text", "html"})
    CHECK_FALSE(has(here.report("out --format "s + format), "private words"));
}

TEST_CASE("a suite without a survey still reports, and an update gives it one") {
  Reporting here;
  here.compile(cinema);
  here.make("run program --stdin 2 --max-paths 3 --out out");
  std::filesystem::remove(here / "out/records/coverage.txt");
  std::filesystem::remove(here / "out/records/tree.txt");
  std::string report = readFile(here / "out/report.json");
  for (const std::string field : {"path", "reached", "fixed_input", "targets"})
    report = replaced(report, std::string("\"").append(field).append("\":"),
                      std::string("\"not_").append(field).append("\":"));
  here.write("out/report.json", report);

  for (const char* format : {"text", "html", "sarif"}) {
    const std::string output = here.report("out --format "s + format);
    CHECK(has(output, "out-of-bounds-write"));
    CHECK_FALSE(has(output, "breakpath: warning"));
  }
  CHECK(has(here.refusal("report out --format lcov"), "no record of coverage"));
  // What the rest of the paths reach would pass for all.
  CHECK(here.make("run program --resume --max-paths 99 --out out").reportData.isMissing);
  here.make("update program --from out");
  CHECK(has(here.report("out --format lcov"), "\nLH:10\n"));
}

TEST_CASE("report refuses what it cannot do, and names the cause") {
  Reporting here;
  here.compile(cinema);
  here.make("run program --stdin 2 --out out");
  const auto before = here.snapshot("out");
  CHECK(has(here.refusal("report nowhere"), "is not a suite"));
  CHECK(has(here.refusal("report out --format pdf"), "sarif"));
  CHECK(has(here.refusal("report out --format sarif --out out/report.json"), "part of the suite"));
  CHECK(has(here.refusal("report out --format raw --out out/tests"), "part of the suite"));
  CHECK(has(here.refusal("report out --format ktest --out program.c"), "cannot make the folder"));
  CHECK(has(here.refusal("report out --out /dev/full"), "No space left"));
  CHECK(here.snapshot("out") == before);
}

TEST_CASE("a ktest has KLEE's layout") {
  const suite::Test test{
      {"-v"}, {}, {.strings = {{Channel::Argument, "", "ab"}, {Channel::Object, "n", "\1\2"}}}};
  CHECK(suite::formatKtest(test, {}) ==
        "KTEST" + number32(3) + number32(4) + counted32("program") + counted32("-v") +
            counted32("--sym-arg") + counted32("2") + number32(0) + number32(0) + number32(2) +
            counted32("arg00") + counted32("ab\0"s) + counted32("n") + counted32("\1\2"));
}

TEST_CASE("each kind of input survives a ktest, and one that is cut short is refused") {
  interp::InputOptions options;
  options.strings = {{Channel::File, "a.bin"}, {Channel::File, "b\xe9.bin"}};
  for (const char* second : {"same", "another size"}) {
    const debugger::Input input{"in\0\xff"s,
                                {{"__VERIFIER_nondet_char", {255}}, {"rand", {7, 1 << 30}}},
                                {{Channel::Argument, "", "x"},
                                 {Channel::Argument, "", ""},
                                 {Channel::Variable, "MODE", "k"},
                                 {Channel::File, "a.bin", "BM\0\1"s},
                                 {Channel::File, "b\xe9.bin", second},
                                 {Channel::Connection, "", ""},
                                 {Channel::Connection, "", "GET"},
                                 {Channel::Object, "count", "\xd4\xfe"}}};
    const suite::Test test{{"", "\xc3\xa9", "--sym-stdin", "a.bin"}, {}, input};
    const std::string bytes =
        suite::formatKtest(test, suite::ReportData().nondetCallsOf("", input));
    CHECK(suite::parseKtest(bytes, "test", options) == input);
    for (size_t size = 0; size < bytes.size(); size += 7)
      CHECK_THROWS_AS(suite::parseKtest(bytes.substr(0, size), "test", options), UserError);
  }
}

TEST_CASE("ktests and raw files come back as seeds") {
  Reporting here;
  here.compile(cinema);
  const Written run = here.make("run program --stdin 2 --coverage path --out out");
  CHECK(here.report("out --format ktest") == "5 tests in out/ktest\n");
  CHECK(here.report("out --format raw --out corpus") == "5 tests in corpus\n");
  for (const auto& [name, test] : run.tests) {
    const std::string stem = std::filesystem::path(name).stem();
    CHECK(readFile(here / "corpus" / stem) == test.input.standardInput);
    if (test.outcome.exitStatus != 1) continue;
    // Without a seed, this path would not be the first.
    here.write("klee-out/test000001.ktest", readFile(here / "out/ktest" / (stem + ".ktest")));
    here.write("klee-out/info", "bb");
  }
  const Written seeded =
      here.make("run program --stdin 2 --seed klee-out --max-paths 1 --out new", "new");
  REQUIRE(seeded.tests.size() == 2);
  CHECK(std::ranges::any_of(seeded.tests,
                            [](const auto& each) { return each.second.outcome.exitStatus == 1; }));
  here.write("bad.ktest", "KTEST");
  CHECK(has(here.refusal("run program --seed bad.ktest"), "bad.ktest is not a valid ktest"));
}

TEST_CASE("Test-Comp gets the values in the order of the calls, with their signs") {
  Reporting here;
  here.write("a&b.c", R"(int __VERIFIER_nondet_int(void);
    unsigned char __VERIFIER_nondet_uchar(void);
    void reach_error(void);
    int main(void) {
      if (__VERIFIER_nondet_int() != -5) return 0;
      if (__VERIFIER_nondet_uchar() != 200) return 0;
      if (__VERIFIER_nondet_int() == 7) reach_error();
    })");
  const Written run = here.make("run a&b.c --out out");
  CHECK(here.report("out --format testcomp --out xml") == "4 tests in xml\n");
  const auto xpath = [&](const std::string& file, const std::string& query) {
    return here.must({"xmllint", "--nonet", "--xpath", query, "xml/" + file});
  };
  const std::string file = std::filesystem::path(run.results.bugs.at(0).test).stem() += ".xml";
  CHECK(xpath(file, "/testcase[@coversError='true']/input/text()") == "-5\n200\n7\n");
  CHECK(xpath("metadata.xml", "string(//programfile)") == "a&b.c\n");
  CHECK(xpath("metadata.xml", "string(//programhash)").substr(0, 64) ==
        here.must({"sha256sum", "a&b.c"}).substr(0, 64));
}
