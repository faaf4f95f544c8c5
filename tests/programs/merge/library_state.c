// The paths differ only inside the C library, or in memory that only native code reads.
// run: --stdin 4 --coverage error
// expect: complete
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  unsigned char in[4];
  char name[] = "A";
  if (read(0, in, sizeof in) != sizeof in) return 0;
  setenv("B", "1", 1);
  if (in[0] != 'e') unsetenv("C");
  else setenv("A", "1", 1);
  if (in[1] != 'n') name[0] = 'C';
  if (in[2]) return 0;
  if (getenv(name)) abort(); // BUG: abort
  return 0;
}
