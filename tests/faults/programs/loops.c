// Loops for ever, and never in the same state.
#include <stdio.h>

int main(void) {
  if (getchar() == 'm')
    for (volatile unsigned long turns = 0;; ++turns) continue;
}
