// Runs that start at a function. Each function whose name starts with `bad` has one bug, and the
// others have none for a caller who gives them valid arguments.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <sstream>

namespace breakpath::testing {
namespace {

constexpr const char* header = R"(#include <stdint.h>
#include <stdio.h>
enum color { RED, GREEN, COLOR_COUNT };
typedef struct ring ring;
struct item { int value; struct item *next, *prev; };
struct list { struct item *head, *tail; size_t count; };
struct reader { const uint8_t *data; size_t size, pos; };
struct stack { int items[8]; int top; };
ring *ring_create(size_t capacity);
int bad_peek(const ring *r, size_t index);
const char *color_name(enum color c);
int list_sum(const struct list *l);
int push_byte(struct stack *s, struct reader *r);
size_t copy_name(char *to, const char *from, size_t size);
int bad_format(char *out, size_t capacity);
int first(const int *values, size_t n, int divisor);
int bad_maybe(const int *p, int flag);
int bad_header(FILE *in);
int bad_second(const char *a, const char *b);
int unknown_length(const int *p, int (*f)(int));
)";

constexpr const char* library = R"(#include "lib.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>
struct ring { int *cells; size_t capacity; };
ring *ring_create(size_t capacity) {
  ring *r = malloc(sizeof *r);
  *r = (ring){calloc(capacity, sizeof(int)), capacity};
  return r;
}
int bad_peek(const ring *r, size_t index) { return index > r->capacity ? -1 : r->cells[index]; }
const char *color_name(enum color c) { return (const char *[]){"red", "green"}[c]; }
int list_sum(const struct list *l) {
  size_t n = 0;
  for (const struct item *i = l->head; i; i = i->next, n++)
    if (i->next && i->next->prev != i) abort();
  if (n != l->count || (n && l->tail->next)) abort();
  return n;
}
int push_byte(struct stack *s, struct reader *r) {
  return s->top == 8 || r->pos == r->size ? -1 : (s->items[s->top++] = r->data[r->pos++]);
}
size_t copy_name(char *to, const char *from, size_t size) {
  size_t n = strlen(from);
  if (n < size) memcpy(to, from, n + 1);
  return n;
}
int bad_format(char *out, size_t capacity) { return capacity < 2 ? -1 : (out[2] = 0); }
int first(const int *values, size_t n, int divisor) {
  assert(n > 0 && divisor > 0);
  return values[0] / divisor + 1;
}
int bad_maybe(const int *p, int flag) { return !p && flag ? -1 : *p; }
int bad_header(FILE *in) { return fgetc(in) == 'M' ? 100 / (fgetc(in) - 'Z') : 0; }
int bad_second(const char *a, const char *b) {
  char both[100];
  return *a ? 0 : *strcpy(both, b);
}
int unknown_length(const int *p, int (*f)(int)) { return p[f(1)]; }
)";

constexpr const char* cppProgram = R"(#include <istream>
#include <string.h>
#include <stdexcept>
#include <string_view>
#include <vector>
namespace text {
class Table {
  std::vector<int> cells;
public:
  explicit Table(size_t size) : cells(size % 3 + 1) {}
  int bad_at(size_t index) const { return index <= cells.size() ? cells[index] : 0; }
  int get(size_t index) const { return index < cells.size() ? cells[index] : throw 1; }
};
class Tree {
public:
  struct Node { Tree *owner; virtual ~Node() {} protected: Node(Tree *tree) : owner(tree) {} friend Tree; };
  Node *newNode() { return new Node(this); }
  int depthOf(Node *node) { return node->owner == this ? 0 : *(volatile int *)0; }
  static size_t find(const char *text, const char *endTag) { return strlen(text) + strlen(endTag); }
};
static int bad_view(std::string_view s, std::istream &in) {
  return in.get() == 'x' && s.size() == 2 ? s.data()[2] : 0;
}
}
int main() { return 0; }
)";

const Words strict{"-Wall", "-Wextra", "-Werror"};

void writeLibrary(const Workspace& here) {
  here.write("lib.h", header);
  here.write("lib.c", library);
}

/// The lines of `text` that start with `start`.
size_t countLines(const std::string& text, const std::string& start, const std::string& part = "") {
  std::istringstream lines(text);
  size_t count = 0;
  for (std::string line; std::getline(lines, line);)
    count += line.starts_with(start) && contains(line, part);
  return count;
}

TEST_CASE("a glob finds the bugs of a library and no others, and its tests are source") {
  const Workspace here;
  writeLibrary(here);
  here.must({"gcc", "-g", "-O2", "-DNDEBUG", "-c", "lib.c"});
  here.must({"ar", "rc", "lib.a", "lib.o"});
  const CommandResult run = here.breakpath({"run", "lib.a", "--function", "*"});
  INFO(run.output);
  CHECK(run.status == 1);
  CHECK(countLines(run.output, "bad_", " at lib.c:") == 5);
  CHECK(contains(run.output,
                 "12 functions: 11 complete, 0 incomplete, 1 not analyzed; 5 with findings"));
  CHECK(countLines(run.output, "unknown_length", "nothing tells how many elements `p` has") == 1);
  CHECK(contains(run.output, "input:  bad_maybe(NULL, 0)"));
  CHECK(contains(run.output, "`n > 0 && divisor > 0` holds"));
  CHECK(contains(readFile(here / "breakpath-out/report.json"), R"("complete": false)"));

  here.must({Workspace::product(), "report", "breakpath-out", "--format", "c", "--out", "test.c"});
  for (const std::string& compiler : compilers) {
    here.must(Words{compiler, "-fsanitize=address", "test.c", "lib.c", "-o", "test"} + strict);
    const std::string output = here.run({"./test"}).output;
    INFO(output);
    CHECK(countLines(output, "FAILED: bad_") == 5);
    CHECK(countLines(output, "FAILED: ") == 5);
  }
  here.must({"sed", "-i", "s/divisor + 1/divisor + 2/", "lib.c"});
  here.must({"gcc", "test.c", "lib.c", "-o", "test"});
  CHECK(countLines(here.run({"./test"}).output, "FAILED: first_") == 1);
}

TEST_CASE("the suite of a function is replayed, updated and stepped through") {
  const Workspace here;
  writeLibrary(here);
  here.must({"clang-19", "-g", "-shared", "-fPIC", "lib.c", "-o", "lib.so"});
  CHECK(here.breakpath({"run", "lib.so", "--function", "bad_format"}).status == 1);
  CHECK_FALSE(contains(readFile(here / "breakpath-out/function.json"), (here / "").string()));
  here.must({"gcc", "-g", "-fsanitize=address", "-c", "lib.c", "-o", "checked.o"});
  CHECK(contains(here.breakpath({"replay", "breakpath-out", "checked.o"}).output,
                 "heap-buffer-overflow"));
  CHECK(contains(here.breakpath({"report", "breakpath-out", "--bug", "2"}).output,
                 "there is no bug 2"));
  here.write("commands", "start\n");
  CHECK(contains(
      here.breakpath({"step", "lib.so", "--function", "bad_format", "--script", "commands"}).output,
      "bad_format (out="));
  CHECK(contains(here.breakpath({"count", "lib.so", "--function", "bad_format"}).output,
                 "out-of-bounds-write at lib.c:28: 1\n"));

  here.must({"sed", "-i", "s/capacity < 2 ? -1/capacity < 3 ? -2/", "lib.c"});
  const CommandResult update = here.breakpath({"update", "lib.c", "--from", "breakpath-out"});
  CHECK(update.status == 0);
  CHECK(contains(update.output, "1 fixed"));
  CHECK(contains(update.output, "Behaviour: 1 test changed"));
  CHECK(contains(update.output, "before: result is -1\n    now:    result is -2\n"));
}

TEST_CASE("a printed driver is a harness for breakpath and for libFuzzer") {
  const Workspace here;
  writeLibrary(here);
  here.write("driver.c",
             here.must({Workspace::product(), "driver", "lib.c", "--function", "bad_second"}));
  CHECK(contains(here.breakpath({"run", "driver.c", "lib.c"}).output, "out-of-bounds-write"));
  here.must(Words{"clang-19", "-fsanitize=fuzzer,address", "driver.c", "lib.c", "-o", "fuzzer"} +
            strict);
  here.write("input", 'd' + std::string(102, 'b'));
  CHECK(contains(here.run({"./fuzzer", "input"}).output, "stack-buffer-overflow"));
}

TEST_CASE("methods and static functions of C++ become tests for GoogleTest") {
  const Workspace here;
  here.write("program.cpp", cppProgram);
  here.must({"g++", "-g", "program.cpp", "-o", "program"});
  const CommandResult run =
      here.breakpath({"run", "program", "--function", "bad_*", "--function", "Table::get",
                      "--function", "Tree::depthOf", "--function", "Tree::find"});
  INFO(run.output);
  CHECK(contains(run.output,
                 "5 functions: 5 complete, 0 incomplete, 0 not analyzed; 2 with findings"));
  here.must(
      {Workspace::product(), "report", "breakpath-out", "--format", "gtest", "--out", "test.cpp"});
  CHECK(contains(readFile(here / "test.cpp"), "ASSERT_ANY_THROW"));
  here.must(Words{"clang++-19", "test.cpp", "-lgtest", "-lgtest_main", "-o", "test"} + strict);
  here.must({"./test"});
}

TEST_CASE("what keeps a function from being analyzed is named") {
  const Workspace here;
  here.write("some.c", "int missing(int), native(int);\n"
                       "int needy(int x) { return missing(x); }\n"
                       "int alone(int x) { return x; }\n"
                       "int caller(void) { return native(3); }\n");
  here.write("native.c", "int native(int x) { return x + 1; }\n");
  here.must({"gcc", "-g", "-c", "some.c"});
  here.must({"gcc", "-c", "native.c"});
  const CommandResult run = here.breakpath({"run", "some.o", "native.o", "--function", "*"});
  INFO(run.output);
  CHECK(run.status == 3);
  CHECK(countLines(run.output, "needy ", "undefined reference to `missing'") == 1);
  CHECK(countLines(run.output, "alone ", " complete") == 1);
  CHECK(countLines(run.output, "caller ", "incomplete") == 1);
  CHECK(contains(here.breakpath({"run", "some.o", "--function", "aloen"}).output,
                 "the nearest is `alone`"));
  CHECK(contains(here.breakpath({"run", "native.o", "--function", "native"}).output,
                 "has no debug info"));
  CHECK(contains(here.breakpath({"driver", "some.o", "--function", "*"}).output,
                 "takes one function"));
}

} // namespace
} // namespace breakpath::testing
