// Constructors run before main and may read input; handlers and destructors run after it.
// run: --stdin 2
// expect: complete
#include <stdio.h>
#include <stdlib.h>

static int first, second;
static char cells[4];

__attribute__((constructor)) static void before(void) { first = getchar(); }
__attribute__((destructor)) static void after(void) {
  if (first == 'd') cells[second % 5] = 1; // BUG: out-of-bounds-write
}
static void handler(void) {
  second = 10 / (second - 'z'); // BUG: division-by-zero
}

int main(void) {
  second = getchar();
  if (first == 'h' || first == 'e') atexit(handler);
  if (first == 'e') exit(second);
  if (first == 'q') _Exit(3);
}
