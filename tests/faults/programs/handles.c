// Handles a signal of its own, and has a bug only if the handler ran.
#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t seen;

static void note(int number) { seen = number; }

int main(void) {
  int first = getchar();
  signal(SIGUSR1, note);
  raise(SIGUSR1);
  return seen == SIGUSR1 ? 9 / (first - 'm') : 0;
}
