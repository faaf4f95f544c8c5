// Each path draws a different number of results before it comes to the same code.
// run: --stdin 0 --coverage error
// expect: complete paths<=60
#include <stdlib.h>

int main(void) {
  char slots[4];
  for (int i = 0; i < 12; i++) {
    if (rand() % 2) rand();
    int slot = rand();
    if (slot < 4) slots[slot] = 1;
  }
  return 0;
}
