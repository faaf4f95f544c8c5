#include "tests/debugger/code_map_tracer.h"
#include "tests/debugger/sources_project.h"

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;

namespace {

/// Statements that count must have an anchor, or the count goes wrong.
constexpr const char* everyForm = R"(
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define SWAP(a, b) do { int t = a; a = b; b = t; } while (0)
#define DRAIN(n) do { sum += n; } while (--n > 0)
#define SPIN(n) while (n > 0) n--
#define EACH(i, n) for (int i = 0; i < n; i++)
#define CHECK(c) if (!(c)) return -1
#define MAX(a, b) ({ int x_ = (a), y_ = (b); x_ > y_ ? x_ : y_; })
struct Big { long items[40]; };
struct Pair { int first; double second; };
struct Node { struct Node* next; unsigned flag : 3; };
long ticks;
long sum;
static int twice(int n) { return 2 * n; }
static int parity(int n) { if (n & 1) return ticks++; return ticks++; }
static int old(c, f) char c; float f; {
  ticks++;
  return c + f;
}
static inline __attribute__((always_inline)) int inlined(int n) {
  if (n > 1) return twice(n);
  return n;
}
static int total(int count, ...) {
  va_list list;
  va_start(list, count);
  int result = 0;
  while (count--)
    result += va_arg(list, int);
  va_end(list);
  return result;
}
static struct Big fill(struct Pair pair, struct Big from) {
  struct Big big = from;
  big.items[1] = pair.first + ticks++;
  return big;
}
static void leave(int n) {
  for (;;) {
    ticks++;
    if (n-- < 0) return;
    if (n == 2) break;
  }
  sum += n;
}
static int arrays(int n) {
  _Alignas(64) char aligned[64] = {1};
  for (int round = 0; round < 2; round++) {
    int cells[n + round];
    cells[0] = aligned[0] + ticks++;
    if (round) break;
    sum += cells[0];
  }
  return n;
}
static int choose(int n) {
  switch (n) {
  case 0: ticks++;
  case 1: break;
  case 2: sum += ticks++; break;
  case 3: return 7;
  case 4:
  case 5: { int inner = ticks++; sum += inner; }
  case 6: sum ^= 5; break;
  default: ticks++;
  }
  switch (n * 1000) { case 1000: ticks++; break; case 7: ; }
  switch (n) { default: sum++; }
  CHECK(n != 5);
  return n ? twice(n) : twice(-1);
}
static void jumps(int n) {
  static void* const labels[] = {&&even, &&odd};
again:
  ticks++;
  goto *labels[n & 1];
even:
  sum += 2;
odd:
  if (--n > 0) goto again;
  goto end;
  sum = 0;
end:;
}
static void loops(int n, struct Node* list) {
  int i = 0, j = n;
  while (ticks++, i < n) {
    if (++i == 2) continue;
    if (i == 4) break;
    else ;
    sum += i;
  }
  do ticks++; while (--j > 0);
  do { j++; } while (j < 3 && n);
  j = 2;
  do { j--; } while (j);
  do j = 0; while (j);
  for (ticks++; i; i--, ticks++) {}
  for (struct Node* node = list; node; node = node->next) node->flag += ticks++;
  for (const char* at = "ab"; *at; at++) ticks++;
  { const int* at = (int[]){1, 1, 0}; do at++, ticks++; while (*at); }
  while (list) list = list->next;
  while (n && i < 2) i++;
  while (i--);
  while (1) { if (twice(++i) > 3 || !n) break; }
  if (n) {} else {}
  if (0) sum = 1; else ticks++;
  j = n % 3; DRAIN(j);
  j = 2; SPIN(j);
  j = ({ do j++; while (j < 3); j; });
  EACH(k, 3) sum += k + ticks++;
  SWAP(i, j); sum += MAX(i, j);
}
int main(void) {
  struct Node last = {0}, first = {&last};
  struct Big big = {{1, 2}};
  char text[32] = "text";
  int (*pointer)(int) = twice;
  long double wide = 1.5L;
  __int128 huge = 3;
  for (int n = 0; n < 8; n++) {
    sum += choose(n);
    sum += parity(n);
    leave(n);
    jumps(n);
    loops(n, n & 1 ? &first : 0);
    sum += arrays(n + 1);
    sum += old(n, 2.0) + inlined(n);
    sum += total(3, n, twice(n), pointer(twice(n)));
    big = fill((struct Pair){n, 1}, big);
    wide *= n + ticks++; huge *= sum; sum += (long)wide + (long)(huge >> 70);
    assert(n < 8);
    __asm__("incq %0" : "+m"(sum));
    if (sum == 1) exit(1); else ticks++;
    strcpy(text, "ab");
    printf("%ld %ld %s\n", sum, big.items[1], text);
    printf("plain\n");
  }
  if (sum) { puts(text); }
}
)";

struct Share {
  size_t mapped = 0;
  size_t all = 0;
  double value() const { return static_cast<double>(mapped) / static_cast<double>(all); }
};

/// Of the statements that have code, less the closing braces, and of the calls.
std::pair<Share, Share> sharesOf(const Sources& sources) {
  CodeMap map(sources, {Module{}}, nullptr);
  Share statements;
  Share calls;
  for (ir::FunctionId id{}; id < sources.program.functions.size(); ++id) {
    const FunctionCode* code = map.codeOf(id);
    if (!code) continue;
    for (size_t index = 0; index + 1 < code->statements.size(); ++index) {
      statements.all += !code->statements[index].ranges.empty();
      statements.mapped += code->statements[index].anchor.has_value();
    }
    calls.all += code->calls.size();
    for (const auto& call : code->calls) calls.mapped += call.has_value();
  }
  return {statements, calls};
}

Trace checkRun(const ScratchProject& project, const Sources& sources) {
  Trace trace = traceAnchors(sources, project.folder / "program", 8'000);
  CHECK(trace.faults == "");
  CHECK(trace.status == 0);
  if (!trace.wasCutShort) CHECK(trace.output == project.shell("./program"));
  return trace;
}

} // namespace

TEST_CASE("the process passes the anchors of every statement form as the source says") {
  for (const std::string& compiler : bothCompilers)
    for (const std::string flags :
         {"", " -no-pie -fno-pie -gdwarf-4 -fstack-protector-all -fcf-protection",
          " -fno-plt -fomit-frame-pointer"}) {
      CAPTURE(compiler + flags);
      const ScratchProject project;
      project.build(compiler + flags, everyForm);
      const Sources sources = project.load();
      CHECK(checkRun(project, sources).ticks > 200);
      const auto [statements, calls] = sharesOf(sources);
      CHECK(statements.value() > 0.85);
      CHECK(calls.value() > 0.8);
    }
}

TEST_CASE("without columns, the anchors that remain are right") {
  for (const std::string& compiler : bothCompilers) {
    CAPTURE(compiler);
    const ScratchProject project;
    // Not every statement that counts can have an anchor here.
    project.build(compiler + " -gno-column-info -Dticks=uncounted", everyForm);
    const Sources sources = project.load({.flags = {"-Dticks=uncounted"}});
    checkRun(project, sources);
    CHECK(sharesOf(sources).first.value() > 0.4);
  }
}

TEST_CASE("the anchors of generated programs are right") {
  for (const std::string& compiler : bothCompilers)
    for (const std::string seed : {"3", "8"}) {
      CAPTURE(compiler);
      CAPTURE(seed);
      const ScratchProject project;
      project.build(compiler + " -I/usr/include/csmith",
                    project.shell("csmith --max-funcs 3 --seed " + seed));
      const Sources sources = project.load();
      CHECK(checkRun(project, sources).stops > 100);
      CHECK(sharesOf(sources).first.value() > 0.98);
    }
}

TEST_CASE("a load that GCC puts at the start of its line is not left before an anchor") {
  const ScratchProject project;
  project.build("gcc", "int n = 3, other;\n"
                       "int main(void) {\n"
                       "  int count = n;\n"
                       "  other = 1; int cells[count];\n"
                       "  return sizeof cells;\n"
                       "}\n");
  const Sources sources = project.load();
  CodeMap map(sources, {Module{}}, nullptr);
  const auto& statements = map.codeOf(idOf(sources.program.functions, "main"))->statements;
  CHECK(statements[2].anchor);
  CHECK_FALSE(statements[3].anchor);
}
