// What an exit handler frees is no leak, and what it drops is one.
// run: --stdin 1 --check leak
// sanitizers-miss: LeakSanitizer may take a stale pointer on the stack for a live one
// expect: complete
#include <stdio.h>
#include <stdlib.h>

static char *freed, *dropped;
static int drops;

static void tidy(void) {
  free(freed);
  freed = NULL;
  if (drops) dropped = NULL;
}

int main(void) {
  atexit(tidy);
  freed = malloc(1);
  dropped = malloc(2); // BUG: leak
  drops = getchar() == 'd';
}
