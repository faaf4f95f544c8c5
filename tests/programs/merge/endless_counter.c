// With the greatest bound this loop never ends, which no proof may pass over.
// run: --stdin 4 --coverage error
// expect: incomplete reason=hang paths<=20
#include <stdio.h>

int main(void) {
  int last = 0;
  unsigned sum = 0;
  fread(&last, sizeof last, 1, stdin);
  for (int i = 1; i <= last; i++) sum += i;
  return sum == 3;
}
