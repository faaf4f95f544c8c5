#include "tests/merge/generator.h"

#include <random>
#include <vector>

#include <fmt/core.h>

namespace breakpath::testing {
namespace {

/// Each line has at most one thing that can fail, so the order of evaluation does not matter.
constexpr const char* prelude = R"(#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static unsigned char in[INPUT];
#ifdef JUDGE
#include <setjmp.h>
#include <stdio.h>
static jmp_buf ended;
static const char *bugs[10000][26];
static char branches[10000];
static struct { unsigned *start, count, freed; } arrays[64];
static unsigned arrayCount, heapCount, heap[32][8];
static void fail(int line, const char *kind) { bugs[line][*kind - 'a'] = kind; longjmp(ended, 1); }
static unsigned *declare(unsigned *start, unsigned count) {
  arrays[arrayCount].start = start, arrays[arrayCount].count = count, arrays[arrayCount++].freed = 0;
  return start;
}
static unsigned find(unsigned *start) { unsigned i = 0; while (arrays[i].start != start) i++; return i; }
static unsigned *at(unsigned *start, unsigned index, int line, const char *kind) {
  if (!start) fail(line, "null-dereference");
  if (arrays[find(start)].freed) fail(line, "use-after-free");
  if (index >= arrays[find(start)].count) fail(line, kind);
  return start + index;
}
#define ARRAY(a) declare(a, sizeof a / sizeof *a)
#define NEW(n) declare(memset(heap[heapCount++], 0, sizeof *heap), n)
#define DELETE(p) if (arrays[find(p)].freed++) fail(__LINE__, "double-free")
#define GET(p, i) *at(p, i, __LINE__, "out-of-bounds-read")
#define SET(p, i) *at(p, i, __LINE__, "out-of-bounds-write")
#define DIVISOR(x) ((x) ? (x) : (fail(__LINE__, "division-by-zero"), 1))
#define ABORT() fail(__LINE__, "abort")
#define IS(n, c) ((c) ? (branches[2 * n] = 1) : !(branches[2 * n + 1] = 1))
#define CASE(n) branches[2 * n] = 1
#else
#define ARRAY(a)
#define NEW(n) calloc(n, sizeof(unsigned))
#define DELETE(p) free(p)
#define GET(p, i) p[i]
#define SET(p, i) p[i]
#define DIVISOR(x) (x)
#define ABORT() abort()
#define IS(n, c) (c)
#define CASE(n)
#endif
)";

constexpr const char* mainFunction = R"(#ifdef JUDGE
static void judge(unsigned which) { arrayCount = heapCount = 0; if (!setjmp(ended)) run(which); }
int main(int argc, char **argv) {
  for (unsigned n = 0; argc > 1 && n < PROGRAMS << 16; n++) in[0] = n, in[1] = n >> 8, judge(n >> 16);
  for (int which; argc == 1 && (which = getchar()) != EOF && fread(in, INPUT, 1, stdin);) judge(which);
  for (int i = 0; i < 10000; i++) {
    for (int k = 0; k < 26; k++) if (bugs[i][k]) printf("%d %s\n", i, bugs[i][k]);
    if (branches[i]) printf("branch %d\n", i);
  }
}
#else
int main(void) {
  unsigned char which;
  if (read(0, &which, 1) == 1 && read(0, in, INPUT) == INPUT) run(which);
}
#endif
)";

/// Writes one program. Its names end in its number.
class Writer {
public:
  Writer(std::string& text, unsigned& branches, uint64_t seed, unsigned number, unsigned inputBytes)
      : text_(text), branches_(branches), random_(seed), number_(number), inputBytes_(inputBytes) {}

  void write() {
    line(fmt::format("static unsigned {}, {}, {}, {}, {}[{}], *{}, *{};", own("c"), own("d"),
                     own("f"), own("g"), own("table"), 4 + below(5), own("p"), own("h")));
    line(fmt::format("static struct {{ unsigned first, second; }} {}, {};", own("s"), own("t")));
    line(fmt::format("static unsigned {}(unsigned x, unsigned *local) {{", own("helper")));
    line("unsigned y = 1, i = 0;");
    forksLeft_ = 2;
    block(2 + below(2), 1);
    line(fmt::format("return {};\n}}", value(1)));

    line(fmt::format("static void {}(void) {{", own("program")));
    line(fmt::format("unsigned x = 0, y = 0, i = 0, local[{}] = {{0}};", 4 + below(5)));
    line(fmt::format("ARRAY(local); ARRAY({0});\nmemset({0}, 0, sizeof {0});", own("table")));
    line(fmt::format("{} = {} = {} = {} = 0;", own("c"), own("d"), own("f"), own("g")));
    line(fmt::format("{0}.first = {0}.second = 0;\n{1} = {0};", own("s"), own("t")));
    line(fmt::format("{} = local;\n{} = NEW({});", own("p"), own("h"), 4 + below(5)));
    isInHelper_ = false;
    forksLeft_ = 12;
    for (unsigned left = 4 + below(3); left > 0; --left) conditional(1, inputTest());
    block(8 + below(6), 2);
    line("}");
  }

private:
  unsigned below(unsigned bound) { return random_() % bound; }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }
  std::string own(const char* name) const { return fmt::format("{}{}", name, number_); }
  void line(const std::string& code) { text_ += code + '\n'; }
  std::string counted(const std::string& test) {
    return fmt::format("IS({}, {})", branches_++, test);
  }

  /// These never hold input, and yet differ from path to path.
  std::string counter() { return pick({own("c"), own("c"), own("d"), own("f")}); }
  std::string variable() {
    return pick(
        {"x", "y", own("g"), own("s") + ".first", own("t") + ".second", own("t") + ".first"});
  }
  std::string byte() {
    return below(3) ? fmt::format("in[{}]", below(inputBytes_))
                    : fmt::format("in[i % {}]", inputBytes_);
  }
  std::string array() { return pick({"local", own("table"), own("p"), own("p"), own("h")}); }

  std::string value(unsigned depth) {
    if (depth == 0 || below(3) == 0)
      return pick({counter(), counter(), variable(), variable(), "(unsigned)" + byte(),
                   fmt::format("{}u", below(6))});
    const std::string left = value(depth - 1);
    if (below(5) == 0)
      return fmt::format("({} {} {})", left, pick({">>", "<<", "%", "*"}), 1 + below(3));
    if (below(8) == 0) return fmt::format("(unsigned)(signed char){}", left);
    const std::string operation = pick({"+", "+", "-", "&", "^"});
    return fmt::format("({} {} {})", left, operation, value(depth - 1));
  }

  std::string index() {
    return pick({counter(), "i", fmt::format("({} & {})", value(1), 1 + below(3)),
                 fmt::format("({} + ({} & 1))", counter(), byte()),
                 fmt::format("({} % 3)", variable())});
  }

  std::string inputTest() {
    forksLeft_ -= turns_;
    const std::string subject = byte();
    return counted(pick(
        {fmt::format("{} > {}", subject, below(256)), fmt::format("{} == {}", subject, below(8)),
         fmt::format("{} & {}", subject, 1 << below(8)),
         fmt::format("{} & {}", subject, 1 << below(8)), fmt::format("{} < {}", subject, byte())}));
  }

  std::string stateTest() {
    const bool mayFork = forksLeft_ > 0 && below(2) == 0;
    forksLeft_ -= mayFork ? turns_ : 0;
    const std::string subject = mayFork ? value(1) : counter();
    const std::string relation = pick({"==", "==", "<", ">", "!="});
    return counted(fmt::format("{}{} {} {}", below(4) ? "" : "(int)", subject, relation, below(5)));
  }

  std::string test() { return forksLeft_ > 0 && below(2) == 0 ? inputTest() : stateTest(); }

  void conditional(unsigned depth, std::string condition) {
    if (below(5) == 0) condition += pick({" && ", " || "}) + stateTest();
    line(fmt::format("if ({}) {{", condition));
    line(counter() + pick({"++;", "++;", " += 2;", " = 1;"}));
    block(below(3), depth - 1);
    if (below(3) == 0) line("} else {"), block(1 + below(2), depth - 1);
    line("}");
  }

  void loop(unsigned depth) {
    turns_ = 2 + static_cast<int>(below(2));
    line(fmt::format("for (i = 0; i < {}; i++) {{", turns_));
    block(1 + below(2), depth - 1);
    if (below(4) == 0) line(fmt::format("if ({}) break;", stateTest()));
    line("}");
    turns_ = 1;
  }

  void choice() {
    forksLeft_ -= 2 * turns_;
    line(fmt::format("switch ({} & 7) {{", below(2) ? byte() : value(1)));
    for (const char* label : {"case 0: case 5:", "case 2:", "default:"}) {
      line(fmt::format("{} CASE({});", label, branches_++));
      block(1, 0);
      if (below(4)) line("break;");
    }
    line("}");
  }

  void rareStatement() {
    switch (below(7)) {
    case 0:
      return line(fmt::format("if ({}) {{ DELETE({}); }}", counted(counter() + " == 3"), own("h")));
    case 1: return line(fmt::format("if ({}) {} = 0;", counted(counter() + " == 4"), own("p")));
    case 2: return line(fmt::format("{} = {};", own("s"), own("t")));
    case 3: return line(fmt::format("memcpy(&{}, &{}, sizeof {});", own("t"), own("s"), own("s")));
    case 4: return line(fmt::format("memcpy(&{}, in, 1);", variable()));
    case 5:
      if (turns_ == 1 && !isInHelper_) line(fmt::format("{} = NEW({});", own("h"), 1 + below(4)));
      return;
    default:
      // Code without source.
      if (below(4) == 0) line(fmt::format("{} = cbrt(8.5 * {});", own("d"), counter()));
    }
  }

  void statement(unsigned depth) {
    const unsigned kind = below(depth == 0 ? 10 : 17);
    const std::string target = variable();
    const std::string where = array();
    const std::string which = index();
    if (kind <= 1) return line(fmt::format("{} = {};", target, value(2)));
    if (kind == 2) return line(counter() + "++;");
    if (kind == 3) return line(fmt::format("SET({}, {}) = {};", where, which, value(1)));
    if (kind == 4) return line(fmt::format("{} = GET({}, {});", target, where, which));
    if (kind == 5) return line(fmt::format("{} = {};", own("p"), where));
    if (kind == 6)
      return line(fmt::format("{} = 100 / DIVISOR({} - {});", target, which, 2 + below(4)));
    if (kind == 7) return rareStatement();
    if (kind <= 9) {
      const std::string first = counted(fmt::format("{} == {}", counter(), 1 + below(4)));
      return line(fmt::format("if ({} && {}) ABORT();", first, stateTest()));
    }
    if (kind <= 13) return conditional(depth, test());
    if (kind == 14 && turns_ == 1) return loop(depth);
    if (kind == 15 && forksLeft_ > 0) return choice();
    if (isInHelper_ || forksLeft_ <= 0) return;
    forksLeft_ -= 2 * turns_;
    line(fmt::format("{} = {}({}, {});", target, own("helper"), value(1), where));
  }

  void block(unsigned statements, unsigned depth) {
    for (; statements > 0; --statements) statement(depth);
  }

  std::string& text_;
  unsigned& branches_;
  std::mt19937_64 random_;
  unsigned number_;
  unsigned inputBytes_;
  bool isInHelper_ = true;
  /// Keeps the number of paths small enough to follow them all.
  int forksLeft_ = 0;
  int turns_ = 1;
};

} // namespace

std::string generatePrograms(uint64_t firstSeed, unsigned count, unsigned inputBytes) {
  std::string text =
      fmt::format("#define INPUT {}\n#define PROGRAMS {}u\n{}", inputBytes, count, prelude);
  std::string dispatch = "static void run(unsigned which) {\nswitch (which) {\n";
  unsigned branches = 0;
  for (unsigned number = 0; number < count; ++number) {
    Writer(text, branches, firstSeed + number, number, inputBytes).write();
    dispatch += fmt::format("case {0}: program{0}(); break;\n", number);
  }
  return text + dispatch + "}\n}\n" + mainFunction;
}

} // namespace breakpath::testing
