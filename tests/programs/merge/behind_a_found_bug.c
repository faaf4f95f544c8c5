// The first path always fails the check, so the code behind it is unexplored and nothing may merge.
// run: --stdin 2 --coverage error
// expect: complete
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  unsigned char in[2];
  int divisor = 1;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  if (in[0]) divisor = 0;
  if (in[1]) {
    int share = 10 / divisor; // BUG: division-by-zero
    if (share == 10) abort(); // BUG: abort
  }
  return 0;
}
