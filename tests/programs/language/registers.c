// GCC keeps `register` variables out of the frame, across native calls too.
// run: --stdin 2
// expect: complete
#include <assert.h>
#include <stdio.h>
#include <unistd.h>

static int scaled(register int value, register char* cells) {
  register int i, sum = 0;
  for (i = 0; i < 3; i++) sum += value;
  getppid();
  if (sum == 30) cells[value] = 1; // BUG: out-of-bounds-write
  getppid();
  return sum;
}

int main(void) {
  register int a = getchar();
  register int b = getchar();
  char cells[10];
  getppid();
  if (a == 1) scaled(b, cells);
  if (a == 2) {
    register long sum = 0;
    for (register long i = 0; i < 20000; i++) sum += i;
    assert(sum + b != 199990007); // BUG: assertion
  }
  getppid();
  assert(a + b != 500); // BUG: assertion
}
