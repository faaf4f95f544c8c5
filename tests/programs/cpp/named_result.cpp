// Clang has no code at this `return`: the result is in place, and the destructor is at the brace.
// run: --stdin 1
// expect: complete
#include <cstdio>

struct Guard {
  int* count;
  ~Guard() {
    if (count) ++*count;
  }
};
struct Result {
  long values[4];
};

static Result make(int* count, int index) {
  Guard guard{count};
  Result result = {};
  result.values[index & 7] = 1; // BUG: out-of-bounds-write
  result.values[0] = 2;
  return result;
}

int main() {
  int count = 0;
  return make(&count, getchar()).values[0];
}
