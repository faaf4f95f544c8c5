// Neither is sure to be a bug, and neither may pass for safe.
// run: --stdin 1
// expect: incomplete reason=unsupported reason=hang
#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t done;
static void stop(int number) { done = number; }

int main(void) {
  char small[4];
  if (getchar() == 'r') return fread(small, 1, 8, fopen("/dev/null", "r"));
  signal(SIGINT, stop);
  while (!done) {
  }
  return 0;
}
