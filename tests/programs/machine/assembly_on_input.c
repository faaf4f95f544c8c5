// Input that inline assembly uses is fixed, and the verdict says so.
// run: --stdin 1
// expect: incomplete reason=fixed-value
#include <stdio.h>

int main(void) {
  int value = getchar();
  __asm__("incl %0" : "+r"(value));
  return value == 9;
}
