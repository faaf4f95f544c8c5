// No checkpoint with a pipe can be restored, so each path starts from an earlier one.
// run: --stdin 1
// expect: complete paths=3
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int ends[2];
  pipe(ends);
  const int byte = getchar();
  if (byte == 'a') return getppid() == 0;
  getppid();
  return 10 / (byte - 'b'); // BUG: division-by-zero
}
