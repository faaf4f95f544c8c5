// longjmp carries input out of deep calls, to the right setjmp.
// run: --stdin 2
// expect: complete
#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

static jmp_buf outer;
static char* kept;

static void fail(jmp_buf target, int depth, int code) {
  char local[4] = {0};
  kept = local;
  if (depth > 0) fail(target, depth - 1, code);
  getppid();
  longjmp(target, code);
}

static int attempt(int code) {
  jmp_buf inner;
  volatile int tries = 0;
  if (setjmp(inner) == 0 || tries < 2) {
    tries++;
    fail(inner, 1, code);
  }
  getppid();
  return tries + code;
}

int main(void) {
  int choice = getchar(), code = getchar();
  if (choice == 0) assert(attempt(code) != 44); // BUG: assertion
  if (choice != 1) return 0;
  switch (setjmp(outer)) {
  case 0: fail(outer, 2, code);
  case 1: assert(code <= 1); break;
  case 7: return 1 / (code - 7); // BUG: division-by-zero
  case 8: return kept[0];        // BUG: use-after-return sanitizers-miss: longjmp ends no frame for them
  }
}
