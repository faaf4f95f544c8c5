// Only the default size of input keeps the copy within its array, so no proof may end the loop
// before that size has grown.
// run: --input-size 8
// expect: complete
#include <stdio.h>

int main(void) {
  static char out[12];
  char in[40];
  const int length = fread(in, 1, sizeof in, stdin);
  for (int i = 0; i < length; i++) out[i] = in[i]; // BUG: out-of-bounds-write
  return 0;
}
