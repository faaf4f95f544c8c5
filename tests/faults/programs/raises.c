// Raises a signal that is fatal.
#include <signal.h>
#include <stdio.h>

int main(void) {
  if (getchar() == 'm') raise(SIGSEGV);
}
