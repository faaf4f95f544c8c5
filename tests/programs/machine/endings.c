// However the process ends, the path has an outcome.
// run: --stdin 2
// expect: complete
#include <err.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int divisor = 1, quotient;
static void onSignal(int number) { quotient = number / divisor; } // BUG: division-by-zero

int main(void) {
  int choice = getchar(), a = getchar();
  switch (choice) {
  case 0: exit(a);
  case 1: _exit(2);
  case 2: errx(3, "the library exits");
  case 3: raise(SIGSEGV); break;                // BUG: crash
  case 4: return mktime(NULL);                  // BUG: null-dereference
  case 5: return *(volatile char*)0x7000000000; // BUG: crash
  case 6: __builtin_trap();                     // BUG: crash
  case 7: ((void (*)(void))(uintptr_t)0x10000)(); break; // BUG: crash
  case 8:
    divisor = a;
    signal(SIGUSR1, onSignal);
    raise(SIGUSR1);
    break;
  case 9: for (;;); // BUG: infinite-loop sanitizers-miss: it only hangs
  case 10: while (a == 'w') {} // BUG: infinite-loop sanitizers-miss: it only hangs
  }
}
