// The example of docs/merging.md.
// run: --stdin 4 --coverage context
// expect: complete paths=9
#include <unistd.h>

int main(void) {
  unsigned char in[4];
  if (read(0, in, sizeof in) != sizeof in) return 0;
  int logged = 0, mode = 0, size = 1;
  char slots[4];
  if (in[0]) logged = 1;
  if (in[1]) mode = 1;
  if (in[2]) size = 3;
  if (in[3]) slots[size] = 1;
  return mode;
}
