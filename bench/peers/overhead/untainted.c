// About two seconds of work that input does not reach.
#include <stdio.h>

static unsigned table[4096];

int main(void) {
  unsigned state = 1;
  for (unsigned turn = 0; turn < 800000000; turn++) {
    state = state * 1664525 + 1013904223;
    table[state >> 20] += turn;
  }
  return getchar() == (table[7] & 127) ? puts("x") : 0;
}
