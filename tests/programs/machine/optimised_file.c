// A file without debug info is code without source: it runs natively, and may call back.
// run: --stdin 2
// expect: incomplete reason=unchecked
#include <assert.h>
#include <stdio.h>

int triple(int value);
int apply(int (*function)(int), int times);

static int secret;
static int step(int turn) { return turn == 2 && secret == 'x' ? 1 / (secret - 'x') : 0; } // BUG: division-by-zero

int main(void) {
  int a = getchar();
  secret = getchar();
  assert(a != triple(14)); // BUG: assertion
  return apply(step, 3);
}

// file: fast.c -O2 -g0
int triple(int value) { return 3 * value; }
int apply(int (*function)(int), int times) {
  int sum = 0;
  for (int i = 0; i < times; i++) sum += function(i);
  return sum;
}
