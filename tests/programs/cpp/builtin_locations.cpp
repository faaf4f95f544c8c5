// `__builtin_LINE` and its like, which a newer glibc's `assert` uses, name where a default is used.
// run: --stdin 2
// expect: complete
#include <cassert>
#include <cstdio>
#include <cstring>
#include <string>

static int sum(int a, int b) { return a + b; }
static int lineOf(int line = sum(__builtin_LINE(), 0)) { return line; }
static int nested(int line = sum(lineOf(), 0)) { return line; }
static bool isFromMain(const std::string& caller = __builtin_FUNCTION()) {
  return caller == "main";
}

struct Made {
  enum { Line = __LINE__ + 1 };
  Made() {}
  int line = __builtin_LINE();
};

int main() {
  const int c = getchar();
  const Made made;
  assert(lineOf() == __LINE__);
  assert(nested() == __LINE__);
  assert(made.line == Made::Line);
  assert(isFromMain());
  assert(strcmp(__builtin_FILE(), __FILE__) == 0);
  if (c == __builtin_FUNCTION()[1] && getchar() == 'x')
    __assert_fail("c", __builtin_FILE(), __builtin_LINE(), __func__); // BUG: assertion
  return 0;
}
