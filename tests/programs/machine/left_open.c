// A limit that this file does not reach, and a loop that may not pass for safe.
// run: --stdin 1
// expect: incomplete reason=hang
// sanitizers-miss: nothing is written
#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t done;
static void stop(int number) { done = number; }

int main(void) {
  char small[4];
  if (getchar() == 'r') return fread(small, 1, 8, fopen("/dev/null", "r")); // BUG: oversized-limit
  signal(SIGINT, stop);
  while (!done) {
  }
  return 0;
}
