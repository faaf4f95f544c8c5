// What a decision takes from uninitialised memory may differ in another run, and the verdict says so.
// run: --stdin 1
// expect: incomplete reason=uninitialized-value
#include <stdio.h>

static int stale(int set) {
  int value;
  if (set) value = 1;
  return value;
}

int main(void) {
  if (stale(getchar()) == 77) puts("by chance");
}
