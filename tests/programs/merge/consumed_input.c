// The paths differ only in how much input they have taken.
// run: --stdin 3 --coverage error
// expect: complete
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  if (getchar() != 's') {
  } else {
    getchar();
  }
  if (getchar() == 'q') return 0;
  if (getchar() == EOF) abort(); // BUG: abort
  return 0;
}
