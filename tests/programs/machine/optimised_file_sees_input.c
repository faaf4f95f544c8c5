// Code without source may read any global that is not static.
// run: --stdin 1
// expect: incomplete reason=fixed-value
#include <stdio.h>

int shared;
int peek(void);

int main(void) {
  shared = getchar();
  return 10 / (peek() - 9);
}

// file: fast.c -O2 -g0
extern int shared;
int peek(void) { return shared; }
