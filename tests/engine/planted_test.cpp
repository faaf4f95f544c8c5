// Programs with one planted bug of a random kind, behind a random way in and random detours through
// library calls, long loops and containers. The sanitizers judge that the bug is real.
#include "tests/engine/harness/seeds.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <random>
#include <regex>

namespace breakpath::testing {
namespace {

Words linesOf(llvm::StringRef text) {
  const auto lines = llvm::split(text.trim(), '\n');
  return {lines.begin(), lines.end()};
}

// Each piece is one line of `main`. In it, KEY is the digit that triggers the bug and SIZE is a
// size.

/// Sets `n` from one way in. The judge gets KEY through all of them at once.
const Words channels = linesOf(R"(
int n = getchar() - '0';
int n; if (scanf("%2d", &n) != 1) return 0;
char digits[4]; if (!fgets(digits, sizeof digits, stdin)) return 0; int n = atoi(digits);
char digit; if (read(0, &digit, 1) != 1) return 0; int n = digit - '0';
if (argc < 3) return 0; int n = argv[2][0] - '0';
const char* level = getenv("LEVEL"); if (!level) return 0; int n = level[0] - '0';
FILE* in = fopen("level.txt", "r"); if (!in) return 0; int n = fgetc(in) - '0'; fclose(in);
FILE* in = argc > 1 ? fopen(argv[1], "r") : NULL; if (!in) return 0; int n = getc(in) - '0';
int n = time(NULL) % 16;
int n = rand() % 16;
int n = KEY;
)");

/// Each leaves `n` as it is.
const Words detours = linesOf(R"(
char text[12]; snprintf(text, sizeof text, "%d", n); n = strtol(text, NULL, 10);
struct { char pad[3]; int value; } from = {{0}, n}, to; memcpy(&to, &from, sizeof to); n = to.value;
int* cell = (int*)malloc(sizeof n); *cell = n; cell = (int*)realloc(cell, 64); n = *cell; free(cell);
int* squares = (int*)calloc(300000, 4); for (int i = 0; i < 300000; i++) squares[i] = i % 7; n += squares[700];
unsigned hash = 1; for (int i = 0; i < 2000000; i++) hash = hash * 33 + 7; n += hash == 0;
int three[3] = {99, n, -99}; qsort(three, 3, sizeof n, compare); n = three[1];
int (*pass)(int) = abs; n = pass(n);
char folder[4096]; if (!getcwd(folder, sizeof folder)) return 0;
time_t start = 0; struct tm date; gmtime_r(&start, &date); n += date.tm_hour;
const char* digits = "0123456789"; n = strchr(digits, '0' + n) - digits;
double sum = 0; for (int i = 0; i < 40; i++) sum += sin(i); n += sum > 99;
)");

const Words cppDetours = linesOf(R"(
std::vector<int> list(SIZE); list.push_back(n); n = list.back();
std::map<int, int> table{{1, n}, {2, 0}}; n = table.at(1);
std::string text = "n="; text += char('0' + n); n = text[2] - '0';
auto boxed = std::make_unique<int>(n); n = *boxed;
std::vector<char> many(400000, 1); n *= many[399999];
try { throw n; } catch (int thrown) { n = thrown; }
)");

/// `over` is at most 0, and at least -9. Only the program with the bug lets it be 1.
const Words bugs = linesOf(R"(
int cells[SIZE] = {0}; cells[SIZE - 1 + over] = 1;
int* cells = (int*)calloc(SIZE, sizeof(int)); keep = cells[SIZE - 1 + over];
static short cells[SIZE]; cells[-over] = 1;
struct { int id; char name[SIZE]; } all[2] = {{0}}; all[0].name[SIZE - 1 + over] = 1;
int width = SIZE, grid[2][width]; grid[0][width - 1 + over] = 1;
static char big[SIZE * 5000]; int end = sizeof big; if (over > 0) end++; for (int i = 0; i < end; i++) big[i] = 1;
static double table[SIZE]; for (int i = 0; i < SIZE + (over > 0); i++) table[i] = cos(i);
char to[SIZE], from[SIZE + 1] = {0}; memcpy(to, from, SIZE + over);
char to[SIZE], from[SIZE + 1] = {0}; memset(from, 'x', SIZE - 1 + over); strcpy(to, from);
char word[SIZE + 64]; if (over > 0) keep = scanf("%s", word);
char text[2 * SIZE + 1] = {0}; memcpy(text, text + SIZE, SIZE + over);
char* block = (char*)malloc(SIZE); if (over > 0) free(block); block[1] = 1;
char* block = (char*)malloc(SIZE); if (over > 0) free(block); free(block);
char* block = (char*)malloc(SIZE); free(over > 0 ? block + 1 : block);
int outer = 0, *last = &outer; { int inner = 0; if (over > 0) last = &inner; } keep = *last;
int cell = 0, *target = over > 0 ? NULL : &cell; *target = 1;
keep = SIZE / (1 - over);
assert(over < 1);
printf(over > 0 ? "%n%n%n%n%n%n%n%n%n%n%n%n" : "fine");
struct pollfd watched[SIZE] = {{0}}; if (over > 0) poll(watched, SIZE + 1, 0); else poll(watched, SIZE, 0);
wchar_t* wide = (wchar_t*)malloc(8 * sizeof(wchar_t)); if (over > 0) mbstowcs(wide, "eight or more", 20);
char* name = strdup("/"); struct stat status; if (over > 0) free(name); keep = stat(name, &status);
int* cells = (int*)calloc(SIZE * 20, 4); qsort(cells, SIZE * 20 + (over > 0 ? 1 : 0), 4, compare);
int unset; if (over < 1) unset = 0; if (unset) puts("set");
)");

const Words cppBugs = linesOf(R"(
std::vector<int> cells(SIZE); cells.reserve(2 * SIZE); keep = cells[SIZE - 1 + over];
std::deque<int> cells(SIZE); keep = cells[SIZE - 1 + over];
std::deque<int> waiting; if (over < 1) waiting.push_back(1); keep = waiting.front();
std::optional<int> found; if (over < 1) found = 1; keep = *found;
std::string text(SIZE, 'x'); keep = text[SIZE + over];
std::vector<int> cells(SIZE); int& first = cells[0]; if (over > 0) cells.push_back(1); keep = first;
auto owner = std::make_unique<int>(1); int* raw = owner.get(); if (over > 0) owner.reset(); keep = *raw;
struct Base { int id; }; struct Derived : Base { long more; }; Derived* made = new Derived; if (over > 0) delete (Base*)made; else delete made;
)");

/// Each runs its body once for each of the judge's items.
const Words loops = linesOf(R"(
for (int value; scanf("%d", &value) == 1;)
char line[32]; if (!fgets(line, sizeof line, stdin)) return 0; for (char* word = strtok(line, " \n"); word; word = strtok(NULL, " \n"))
char line[32], name[4]; int value; while (fgets(line, sizeof line, stdin)) if (sscanf(line, "%3[^=]=%d", name, &value) == 2)
for (int next; (next = getchar()) != EOF;) if (next == '=')
)");

const Words cppLoops = linesOf(R"(
std::vector<int> values; for (int value; std::cin >> value; values.push_back(value))
for (std::string line; std::getline(std::cin, line);) if (line.size() == 3)
std::string line, word; std::getline(std::cin, line); std::istringstream words(line); while (words >> word)
)");

/// `at` is below SIZE. Only the program with the bug lets it be SIZE, and no branch tells of that.
const Words lateBugs = linesOf(R"(
int unset[SIZE + 1]; for (int i = 0; i < SIZE; i++) unset[i] = i; if (unset[at] > 1) keep = 1;
int cells[SIZE] = {0}; cells[at] = 1;
static short cells[SIZE]; keep = cells[SIZE - 1 - at];
int cells[SIZE]; for (int i = 0; i <= at; i++) cells[i] = i;
struct { char name[SIZE]; int id; } all[2] = {{{0}}}; all[n & 1].name[at] = 1;
int grid[2][SIZE] = {{0}}; keep = grid[n & 1][at];
keep = 9 / (SIZE - at);
)");

struct Planted {
  std::string file;
  std::string source;
  int line = 0;
  std::string key;
  /// For the judge.
  std::string input;
};

std::string includesOf(const Words& headers) {
  std::string text;
  for (const std::string& header : headers) text += "#include <" + header + ">\n";
  return text;
}

Planted behindDetours(std::mt19937& random) {
  const auto pick = [&](const Words& pieces) { return pieces[random() % pieces.size()]; };
  const bool isCpp = random() % 10 == 0;
  Planted planted{isCpp ? "program.cpp" : "program.c", "", 0, std::to_string(random() % 10)};
  planted.input = planted.key + std::string(200, 'x');
  std::string& text = planted.source;
  text = includesOf(
      splitWords("assert.h math.h poll.h stdio.h stdlib.h string.h sys/stat.h time.h unistd.h") +
      splitWords(isCpp ? "deque map memory optional string vector" : ""));
  text += "#ifndef SLACK\n#define SLACK !!getenv(\"SLACK\")\n#define time(result) KEY\n#define "
          "rand() KEY\n#endif\n"
          "volatile int keep;\n"
          "static int compare(const void* a, const void* b) { return *(const int*)a - *(const "
          "int*)b; }\n"
          "int main(int argc, char** argv) {\n" +
          pick(channels) + "\nif (n < 0 || n > 9) return 0;\n";
  for (auto count = random() % 4; count > 0; --count)
    text += "{ " + pick(isCpp && random() % 2 == 0 ? cppDetours : detours) + " }\n";
  text += "const int over = n <= KEY ? n - KEY + SLACK : 0;\n";
  planted.line = static_cast<int>(std::ranges::count(text, '\n')) + 1;
  text += pick(isCpp ? cppBugs : bugs) + "\nreturn 0;\n}\n";
  text = std::regex_replace(text, std::regex("KEY"), planted.key);
  text = std::regex_replace(text, std::regex("SIZE"), std::to_string(12 + random() % 40));
  return planted;
}

/// The bug lies in the loop or after it, and takes several turns.
Planted behindLoop(std::mt19937& random) {
  const bool isCpp = random() % 3 == 0;
  const unsigned size = 3 + random() % 3;
  Planted planted{isCpp ? "program.cpp" : "program.c", "", 0, "0", "\n"};
  for (unsigned item = 0; item < size; ++item) planted.input = "1 " + planted.input + "k=1\n";
  std::string& text = planted.source;
  text = includesOf(splitWords("stdio.h stdlib.h string.h") +
                    splitWords(isCpp ? "iostream sstream string vector" : ""));
  const Words& heads = isCpp ? cppLoops : loops;
  text += "#ifndef SLACK\n#define SLACK !!getenv(\"SLACK\")\n#endif\nvolatile int keep;\n"
          "int main(void) {\nunsigned n = 0;\n" +
          heads[random() % heads.size()] + " {\nn++;\n";
  const bool isInside = random() % 2 == 0;
  text += isInside ? "" : "}\n";
  text += "const int at = n % (SIZE + SLACK);\n";
  planted.line = static_cast<int>(std::ranges::count(text, '\n')) + 1;
  // The sanitizer of unset memory cannot see into libstdc++.
  text += lateBugs[isCpp + random() % (lateBugs.size() - isCpp)];
  text += isInside ? "\n}\n}\n" : "\n}\n";
  text = std::regex_replace(text, std::regex("SIZE"), std::to_string(size));
  return planted;
}

/// Whether the sanitizers see the bug where it is planted, and only there.
bool isJudgedReal(const Workspace& here, const Planted& planted) {
  const bool isCpp = planted.file.ends_with("pp");
  here.must({isCpp ? "clang++-19" : "clang-19", "-w", "-fuse-ld=lld-19", "-D_GLIBCXX_ASSERTIONS",
             contains(planted.source, "unset") ? "-fsanitize=memory" : "-fsanitize=address,bounds",
             "-fno-sanitize-recover=all", "-fstrict-flex-arrays=3", planted.file, "-lm", "-o",
             "judge"});
  here.write("level.txt", planted.key);
  here.write("input", planted.input);
  const auto fails = [&](const std::string& slack) {
    return here.run({slack, "LEVEL=" + planted.key,
                     "ASAN_OPTIONS=symbolize=0:detect_leaks=0:strict_string_checks=1",
                     "MSAN_OPTIONS=symbolize=0", "UBSAN_OPTIONS=symbolize=0", "sh", "-c",
                     "./judge level.txt " + planted.key + " <input"})
               .status != 0;
  };
  const bool isReal = fails("SLACK=1") && !fails("NO_SLACK=1");
  std::filesystem::remove(here / "level.txt");
  return isReal;
}

void checkPlanted(Planted (*generate)(std::mt19937&), unsigned lastSeed) {
  unsigned programs = 0, found = 0, completeTwins = 0;
  for (const unsigned seed : seeds(1, lastSeed)) {
    std::mt19937 random(seed);
    const Planted planted = generate(random);
    const bool isCpp = planted.file.ends_with("pp");
    const std::string compiler = random() % 2 == 0 ? (isCpp ? "g++" : "gcc")
                                 : isCpp           ? "clang++-19"
                                                   : "clang-19";
    const Workspace here;
    INFO("seed ", seed, ", ", compiler, "\n",
         planted.source.substr(planted.source.find("int main")));
    here.write(planted.file, planted.source);
    CHECK(isJudgedReal(here, planted));

    const auto analyze = [&](const std::string& slack, const std::string& seconds = "10") {
      here.write(planted.file, "#define SLACK " + slack + "\n" + planted.source);
      here.must({compiler, "-g", "-w", planted.file, "-lm", "-o", "program"});
      return here.analyze({"--max-time", seconds});
    };
    const auto hasBug = [&](const Report& report) {
      return std::ranges::count(report.bugs, planted.line + 1, &Report::Bug::line) > 0;
    };
    Report buggy = analyze("1");
    // The longer run is for a busy machine.
    if (!hasBug(buggy) && contains(buggy.output, "(--max-time)")) buggy = analyze("1", "40");
    INFO(buggy.output);
    const bool isFound = hasBug(buggy);
    CHECK((isFound || !buggy.complete));
    WARN(isFound);
    const Report clean = analyze("0");
    INFO(clean.output);
    CHECK(clean.bugs.empty());
    WARN(clean.complete);
    ++programs, found += isFound, completeTwins += clean.complete;
  }
  CHECK(found >= programs * 95 / 100);
  MESSAGE(found, " of ", programs, " found; ", completeTwins, " clean twins are complete");
}

TEST_CASE("a planted bug is never missed under complete, and its clean twin has no finding") {
  checkPlanted(behindDetours, 16);
}

TEST_CASE("the same holds for a bug in or after a loop over input") { checkPlanted(behindLoop, 2); }

} // namespace
} // namespace breakpath::testing
