// What a function of the library computes from an unset number is unset too.
// run: --stdin 1
// link: -lm
// expect: complete
// sanitizers-miss: they take the result of a function without source to be set
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  double real;
  int whole;
  const int choice = getchar();
  if (choice == 'r' && sqrt(real) > 1) return 1;  // BUG: uninitialized-read
  if (choice == 'f' && floor(real) > 1) return 1; // BUG: uninitialized-read
  if (choice == 'w' && abs(whole) > 1) return 1;  // BUG: uninitialized-read
  return 0;
}
