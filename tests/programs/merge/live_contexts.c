// `context` keeps the counts apart, since they are read, but not the flags, which are not.
// run: --stdin 8 --coverage context
// expect: complete paths>=9 paths<=40
#include <unistd.h>

int main(void) {
  char in[8], flags[8];
  int count = 0;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < 8; i++)
    if (in[i] == ',') count++, flags[i] = 1;
  return count;
}
