// A long loop runs natively only if it is proved, so an overflow in its last turn is found.
// run: --stdin 1
// expect: complete unchecked=0
#include <stdio.h>
#include <stdlib.h>

static void clear(int* values, int count) {
  for (int i = 0; i < count; i++) values[i] = 0; // BUG: out-of-bounds-write
}

int main(void) {
  enum { many = 20000000, some = 100000 };
  clear(malloc(many * sizeof(int)), many);
  if (getchar() == 'x') clear(malloc(some * sizeof(int)), some + 1);
  return 0;
}
