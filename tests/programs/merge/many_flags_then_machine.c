// 2^30 paths end in a library call that does not read what they differ in.
// run: --stdin 31 --coverage error
// link: -lm
// expect: complete paths<=80
#include <math.h>
#include <unistd.h>

int main(void) {
  unsigned char in[31], seen[30] = {0}, slots[10];
  volatile double side = 1000;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < 30; i++)
    if (in[i] == 'x') seen[i] = 1;
  unsigned edge = (unsigned)lround(cbrt(side));
  if (in[30] <= edge) slots[in[30]] = 1; // BUG: out-of-bounds-write
  return seen[0];
}
