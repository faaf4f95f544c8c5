// Only the path that takes every false side overflows, and it must not merge into an earlier one.
// run: --stdin 5 --check signed-overflow
// expect: complete
#include <limits.h>
#include <stdio.h>

int main(void) {
  int level = INT_MAX - 5;
  for (int i = 0; i < 5; i++)
    if (getchar() == 'x') puts("x");
    else level++;
  int unused = level + 1; // BUG: signed-overflow
}
