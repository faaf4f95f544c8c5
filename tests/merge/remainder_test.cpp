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
  LoopGenerator(uint64_t seed, bool isCpp) : random_(seed), isCpp_(isCpp) {}

  std::string function(unsigned number) {
    std::string text = fmt::format("static int loop{}(void) {{\n", number);
    text += "int c = 0, n = 0, count, late, *heap, grid[3][3] = {{0}}, m = ";
    text += pick({"0", "1", "4", "5"});
    text += ", slots[" + pick({"2", "3", "4", "5", "9"}) + "] = {0}, *p = slots;\n";
    text += "char line[7] = \"\", *word;\nconst char *one = \"a\", *other = one;\n";
    if (isCpp_)
      text += "std::vector<int> all;\nstd::string text, part;\n"
              "std::deque<int> queue;\nstd::vector<std::string> lines;\n";
    // Few numbers or words fit into the input.
    text += "const int turn = " + pick({"2", "3", "4"}) + ";\n";
    text += isCpp_ ? cppHead() : pick({"", "c"}).empty() ? readingHead() : countingHead();
    text += "\n" + pick({"", "", "if (c & 1)\n"});
    text += "{\n" + effect() + "\n}\n";
    text += pick({"", "n++;", "n++;", "n++;"}) + "\n}\n";
    return text + (isCpp_ && random_() % 2 == 0 ? cppTail() : tail()) + "\nreturn 0;\n}\n";
  }

private:
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string readingHead() {
    return pick(
        {"while ((c = getchar()) != EOF) {",
         "for (c = getchar(); c != EOF && c != 'q'; c = getchar()) {",
         "while (fread(line, 1, 1, stdin) == 1) { c = line[0];",
         "while (scanf(\"%1d\", &c) == 1) {", "while (scanf(\"%d\", &c) == 1) {",
         "while (fgets(line, 3, stdin)) { c = line[strlen(line) / 2];",
         "while (fgets(line, 3, stdin) && sscanf(line, \"%d\", &c) == 1) {",
         "if (!fgets(line, sizeof line, stdin)) return 0;\nfor (int i = 0; line[i]; i++) { c = "
         "line[i + (m == 5)];",
         "if (!fgets(line, sizeof line, stdin)) return 0;\n"
         "for (int i = 0, j = strlen(line) - (m != 5); i < j; i++, j--) {\n"
         "c = line[i]; line[i] = line[j]; line[j + (m == 4) * n * n] = c;\nputs(line);",
         "char copy[4];\nwhile (n < 3 && (c = getchar()) != EOF) {\n"
         "if (n != m) copy[n] = c;\ncopy[++n] = 0;\nif (copy[n - 1] == 'a') puts(copy);",
         "if (!fgets(line, sizeof line, stdin)) return 0;\n"
         "for (word = strtok(line, \" \"); word; word = strtok(NULL, \" \")) { c = word[m == 5];"});
  }

  std::string countingHead() {
    const std::string count = "c = getchar();\ncount = (signed char)getchar();\n"
                              "if (count < -2 || count > 6) return 0;\n";
    if (random_() % 3 == 0)
      return count + "if (count < 1) return 0;\nheap = malloc(count * sizeof *heap);\n" +
             pick({"for (int i = 0; i < count; i++)", "for (int i = 0; i <= count; i++)",
                   "for (int i = count - 1; i >= 0; i--)", "for (int i = 1; i < count; i += 2)"}) +
             " {\nheap[" + pick({"i", "i", "i + n / 3", "count - i - 1", "count - i"}) + "] = c;";
    return count +
           pick({"for (int i = 0; i < count; i++) {", "for (int i = 1; i <= count; i++) {",
                 "while (count-- > 0) {", "count &= 7;\nwhile (count--) {",
                 "for (count *= 5; count != 0; count /= 2) {",
                 "c &= 15;\nwhile (count) { int rest = c % count; c = count; count = rest;"});
  }

  std::string cppHead() {
    return pick(
        {"while (std::cin >> c) { all.push_back(c);",
         "for (char each; std::cin.get(each);) { all.push_back(c = each); queue.push_front(c);",
         "for (char each; std::cin.get(each);) { part = part + each; lines.push_back(part);",
         "while (std::getline(std::cin, text)) { c = text.size();",
         "std::getline(std::cin, text);\nstd::istringstream words(text);\n"
         "while (words >> part) { c = part.size();",
         "std::getline(std::cin, text);\nfor (char& each : text) { part += each; c = "
         "(&each)[n * m];",
         "std::getline(std::cin, text);\ncount = text.size();\n"
         "for (int i = 0; i < count; i++) { c = text[i + (m == 5) * n];"});
  }

  std::string effect() {
    return pick(
        {"m += c;",
         "slots[n] = c;",
         "slots[n % 3] = c;",
         "if (n < 3) slots[n] = c;",
         "if (n <= 3) slots[n] = c;",
         "*p++ = c;",
         "if (p < slots + 3) *p++ = c;",
         "m = 9 / (n - turn);",
         "m--; c = 9 / m;",
         "if (n == turn) abort();",
         "if (n == turn) p = NULL;\n*p = 1;",
         "if (n == turn && late) m = 1;",
         "late = 1; if (n == turn && late) m = 1;",
         "line[n + 3] = 0;",
         "if (c > m) m = c;",
         "for (int k = 0; k < n; k++) slots[k] = 0;",
         "if (n > turn) puts(line + n + 3);",
         "{ int own; if (n == turn) p = &own; }\n*p = 1;",
         "grid[n & 1][n] = c;",
         "grid[n][n % 3] = c;",
         "m = grid[n % 3][n % 3];",
         "other = one; one = n & 1 ? \"b\" : \"c\";\nm = 9 / ((one == other) + (n < turn));"});
  }

  std::string tail() {
    return pick({"", "", "if (n) m = 9 / n;", "slots[n & 3] = 1;", "m = 9 / (n - turn);",
                 "if (n == turn) m = 9 / (m - m);", "grid[1][n] = 1;"});
  }

  std::string cppTail() {
    return pick(
        {"for (int each : all) m += each;",
         "for (int k = part.size() - 1; k >= 0; k--) m += part[k - n / turn];",
         "for (size_t k = 0, half = (all.size() + 1) / 2; k != half; k++)\n"
         "m += all[all.size() - k - 1 - n / turn * 2];",
         "while (!all.empty()) { all.pop_back(); if (n == turn) m += all.front(); }",
         "for (int each : queue) m = 9 / (++c == turn ? 0 : 1);",
         "if (!all.empty()) m = *std::max_element(all.begin(), all.end()) + all[n / turn * n];",
         "for (auto& line : lines) for (char& each : line) { each = 1; if (n == turn) m = line[n]; "
         "}",
         "for (size_t k = 0; k < all.size(); k++) m += all[k + n / turn];",
         "for (size_t k = 0; k < part.size(); k++) m += part[k + n];"});
  }

  std::mt19937_64 random_;
  bool isCpp_;
};

uint64_t fromEnvironment(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : otherwise;
}

} // namespace

TEST_CASE("a path that a proof ends has no bug and no branch that the others lack") {
  const uint64_t first = fromEnvironment("BREAKPATH_SEED", 0);
  int64_t allPaths = 0, fewerPaths = 0;
  for (uint64_t seed = first; seed < first + fromEnvironment("BREAKPATH_PROGRAMS", 30);
       seed += programsInFile) {
    const bool isCpp = seed / programsInFile % 5 == 2;
    const bool usesGcc = seed / programsInFile % 2 == 1;
    std::string source;
    for (const std::string& header :
         splitWords("stdio.h stdlib.h string.h") +
             splitWords(isCpp ? "algorithm deque iostream sstream string vector" : ""))
      source += "#include <" + header + ">\n";
    std::string cases;
    for (unsigned number = 0; number < programsInFile; ++number) {
      source += LoopGenerator(seed + number, isCpp).function(number);
      cases += fmt::format("case {0}: return loop{0}();\n", number);
    }
    source += "int main(void) {\nswitch (getchar()) {\n" + cases + "}\nreturn 0;\n}\n";
    const Workspace here;
    if (isCpp) {
      here.write("program.cpp", source);
      here.must({usesGcc ? "g++" : "clang++-19", "-g", "-w", "program.cpp", "-o", "program"});
    } else {
      here.build(compilers[usesGcc], source);
    }
    const auto analyze = [&](const std::string& level) {
      return here.analyze(
          {"--stdin", isCpp ? "0..6" : "0..7", "--coverage", level, "--search", "symbolic"}, level);
    };
    const auto reachOf = [&](const std::string& level) {
      const std::string report = readFile(here / level / "report.json");
      const size_t start = report.find("\"reached\"");
      return report.substr(start, report.find('}', start) - start);
    };
    const Report all = analyze("path");
    const Report fewer = analyze("error");
    INFO(seed, "\n", source, all.output.substr(all.output.rfind("The exploration")));
    CHECK(fewer.complete == all.complete);
    CHECK(fewer.findings() == all.findings());
    CHECK(reachOf("error") == reachOf("path"));
    allPaths += all.stats.at("paths");
    fewerPaths += fewer.stats.at("paths");
  }
  MESSAGE("paths: ", allPaths, " and ", fewerPaths);
  CHECK(fewerPaths < allPaths);
}

TEST_CASE("a proof does not pass over an overflow of the stack") {
  const Workspace here;
  here.build("gcc", R"(#include <stdio.h>
static int inner(void) {
  char big[5 << 20];
  for (int i = 0; i < 5; i++) big[i] = getchar();
  return 0;
}
static int outer(void) {
  char big[5 << 20];
  return inner();
}
int main(void) { return getchar() != 'o' ? inner() : outer(); })");
  const Report report = here.analyze({"--stdin", "1", "--search", "symbolic"});
  CHECK_MESSAGE(contains(report.output, "the stack overflows"), report.output);
}

TEST_CASE("loops that take a number toward zero, or go through a line, are proved to end") {
  const Workspace here;
  here.build("gcc", R"(#include <stdio.h>
#include <string.h>
int main(void) {
  unsigned numbers[2] = {0};
  char line[80], copy[80];
  const int choice = getchar();
  if (choice == 'd') {
    fread(numbers, sizeof numbers, 1, stdin);
    for (unsigned a = numbers[0], b = numbers[1], rest; b != 0; a = b, b = rest) rest = a % b;
  } else if (fgets(line, sizeof line, stdin)) {
    int i = 0;
    for (; line[i]; i++) copy[i] = line[i] == 'a' ? 'b' : 'c';
    copy[i] = 0;
    puts(copy);
  }
})");
  const Report report = here.analyze({"--stdin", "0..64", "--search", "symbolic"});
  CHECK_MESSAGE((report.complete && report.bugs.empty() && report.stats.at("paths") < 40),
                report.output);
}
