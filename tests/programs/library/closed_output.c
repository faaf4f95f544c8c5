// Once standard output is closed, writing to it fails as it does in the process.
// run: --stdin 1
// expect: complete
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  if (getchar() == 'c') close(STDOUT_FILENO);
  if (write(STDOUT_FILENO, "a", 1) != 1) abort(); // BUG: abort
  return 0;
}
