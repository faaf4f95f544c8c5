// Two paths differ only in whether their pointer's local is still in scope.
// run: --stdin 2 --coverage error
// expect: complete
#include <stdio.h>

int main(void) {
  int outer = 3, *kept;
  if (getchar() == 'x') {
    kept = &outer;
  } else {
    int inner = 3;
    kept = &inner;
  }
  if (getchar() == 'y') return *kept; // BUG: use-after-return
}
