// Native code reads what the program has written from input, so the run cannot be complete.
// run: --stdin 1
// expect: incomplete reason=fixed-value
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

int main(void) {
  int ends[2];
  char byte = getchar(), back = 0;
  if (pipe(ends) || write(ends[1], &byte, 1) != 1) return 0;
  readv(ends[0], &(struct iovec){&back, 1}, 1);
  return back == 'x';
}
