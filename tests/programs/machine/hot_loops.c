// Loops that input does not reach run natively, while input waits around them or in a callee.
// run: --stdin 2 --access-budget 1000
// expect: complete
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static int secret;
static char cells[8];

static void rarely(void) { cells[secret & 15] = 1; } // BUG: out-of-bounds-write
static unsigned churn(unsigned turns) {
  unsigned hash = 1;
  while (turns--) hash = hash * 33 + 7;
  return hash & 0xff;
}

int main(void) {
  int choice = getchar(), a = getchar();
  unsigned hash = 0;
  if (choice == 0) {
    assert(a + churn(3000000) != 300); // BUG: assertion
  } else if (choice == 1) {
    secret = a;
    for (int i = 0; i < 3000000; i++)
      if (i == 2500000) rarely();
  } else if (choice == 2) {
    for (int i = 0; i < 3000000; i++) {
      hash += i;
      if (i == 2999990) hash = a;
      if (i == 2999991) assert(hash != 2999991 + 'k'); // BUG: assertion
    }
  } else if (choice == 3) {
    int* kept = malloc(sizeof *kept);
    *kept = a;
    for (int i = 0;; i++)
      if (i == 3000000) goto done;
  done:
    hash = 9 / (*kept - 4); // BUG: division-by-zero
    free(kept);
  } else if (choice == 4) {
    int copy = a;
    for (int i = 0; i < 3000000; i++)
      if (i == 2000000) copy = 5;
    assert(copy == 5);
  } else if (choice == 5) {
    char* target = a & 1 ? cells : cells + 4;
    char* moved = cells;
    for (int i = 0; i < 3000000; i++)
      if (i == 2000000) moved = target;
    moved[4] = 1; // BUG: out-of-bounds-write
  }
}
