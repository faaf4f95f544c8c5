// Release 0.1.0 wrote the two suites beside this, with --stdin 8 --coverage path. It stopped the
// unfinished one with --max-paths 1.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
  unsigned in[2];
  if (read(0, in, sizeof in) != sizeof in) return 9;
  if (in[0] * in[0] * 2 == 1234567 * in[1] * 2 + 1) abort();
  if (in[0] % 1000 == 77) return 100 / (in[1] - 5) > 200;
  if (rand() > 50) puts("dear");
  else puts("cheap");
  return 0;
}
