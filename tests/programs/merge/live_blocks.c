// The paths differ only in which blocks are alive, and in how large they are.
// run: --stdin 3 --coverage error
// expect: complete
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  unsigned char in[3];
  if (read(0, in, sizeof in) != sizeof in) return 0;
  char *sized = malloc(in[0] ? 8 : 4), *owned = malloc(4);
  if (in[1]) owned[0] = 1;
  else free(owned);
  if (in[2] & 1) sized[6] = 1; // BUG: out-of-bounds-write
  else owned[1] = 1;           // BUG: use-after-free
  return 0;
}
