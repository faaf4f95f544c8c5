// A decision on uninitialised memory is a bug, and merely to return it is none.
// run: --stdin 1
// expect: complete
// sanitizers-miss: it takes MemorySanitizer
#include <stdio.h>

static int stale(int set) {
  int value;
  if (set) value = 1;
  return value;
}

int main(void) {
  if (stale(getchar()) == 77) puts("by chance"); // BUG: uninitialized-read
}
