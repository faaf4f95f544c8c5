// Holds the proofs that end a path against following every path, on loops over input that may go
// wrong only in a late turn. BREAKPATH_PROGRAMS and BREAKPATH_SEED choose another sample.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <fmt/core.h>
#include <random>

using namespace breakpath;
using namespace breakpath::testing;

namespace {

constexpr unsigned programsInFile = 10;

class LoopGenerator {
public:
  explicit LoopGenerator(uint64_t seed) : random_(seed) {}

  std::string function(unsigned number) {
    return fmt::format(
        "static int loop{}(void) {{\nint c = 0, n = 0, m = {}, late, slots[{}] = {{0}}, *p = "
        "slots;\n"
        "char line[7] = \"\", *word;\n{}\n{}\n{}\n}}\n{}\nreturn 0;\n}}\n",
        number, pick({"0", "1", "4", "5"}), pick({"3", "4", "5", "9"}), head(), statement(),
        pick({"", "n++;", "n++;"}),
        pick({"", "", "if (n) m = 9 / n;", "slots[n & 3] = 1;", "if (n == 4) m = 9 / (m - m);"}));
  }

private:
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string head() {
    return pick(
        {"while ((c = getchar()) != EOF) {",
         "for (c = getchar(); c != EOF && c != 'q'; c = getchar()) {",
         "while (fread(line, 1, 1, stdin) == 1) { c = line[0];",
         "while (scanf(\"%1d\", &c) == 1) {",
         "while (fgets(line, 3, stdin)) { c = line[strlen(line) / 2];",
         "c = getchar() % 7;\nfor (int i = 0; i < c; i++) {",
         "c = getchar() % 7;\nwhile (c-- > 0) {",
         "if (!fgets(line, sizeof line, stdin)) return 0;\nfor (int i = 0; line[i]; i++) { c = "
         "line[i + (m == 5)];",
         "if (!fgets(line, sizeof line, stdin)) return 0;\n"
         "for (word = strtok(line, \" \"); word; word = strtok(NULL, \" \")) { c = word[m == 5];"});
  }

  std::string statement() {
    const std::string effect =
        pick({"m += c;", "slots[n] = c;", "slots[n % 3] = c;", "if (n < 3) slots[n] = c;",
              "if (n <= 3) slots[n] = c;", "*p++ = c;", "if (p < slots + 3) *p++ = c;",
              "m = 9 / (n - 4);", "m--; c = 9 / m;", "if (n == 4) abort();",
              "if (n == 3) p = NULL;\n*p = 1;", "if (n == 4 && late) m = 1;",
              "late = 1; if (n == 4 && late) m = 1;", "line[n + 3] = 0;", "if (c > m) m = c;",
              "for (int k = 0; k < n; k++) slots[k] = 0;", "if (n > 3) puts(line + n + 3);",
              "{ int own; if (n == 3) p = &own; }\n*p = 1;"});
    return pick({"", "", "if (c & 1)\n"}) + "{\n" + effect + "\n}";
  }

  std::mt19937_64 random_;
};

uint64_t fromEnvironment(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : otherwise;
}

} // namespace

TEST_CASE("a path that a proof ends has no bug and no branch that the others lack") {
  const uint64_t first = fromEnvironment("BREAKPATH_SEED", 0);
  int64_t allPaths = 0, fewerPaths = 0;
  for (uint64_t seed = first; seed < first + fromEnvironment("BREAKPATH_PROGRAMS", 20);
       seed += programsInFile) {
    std::string source = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";
    std::string cases;
    for (unsigned number = 0; number < programsInFile; ++number) {
      source += LoopGenerator(seed + number).function(number);
      cases += fmt::format("case {0}: return loop{0}();\n", number);
    }
    source += "int main(void) {\nswitch (getchar()) {\n" + cases + "}\nreturn 0;\n}\n";
    const Workspace here;
    here.build(compilers[seed / programsInFile % 2], source);
    const auto analyze = [&](const std::string& level) {
      return here.analyze({"--stdin", "0..7", "--coverage", level, "--search", "symbolic"}, level);
    };
    const auto reachOf = [&](const std::string& level) {
      const std::string report = readFile(here / level / "report.json");
      const size_t start = report.find("\"reached\"");
      return report.substr(start, report.find('}', start) - start);
    };
    const Report all = analyze("path");
    const Report fewer = analyze("error");
    INFO(seed, "\n", source, all.output.substr(all.output.rfind("The exploration")));
    CHECK((all.complete && fewer.complete));
    CHECK(fewer.findings() == all.findings());
    CHECK(reachOf("error") == reachOf("path"));
    allPaths += all.stats.at("paths");
    fewerPaths += fewer.stats.at("paths");
  }
  MESSAGE("paths: ", allPaths, " and ", fewerPaths);
  CHECK(fewerPaths < allPaths);
}
