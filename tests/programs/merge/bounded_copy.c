// The proof shows that no length of input overflows the array, so the default size does not grow.
// run: --coverage error
// expect: complete paths<=200
#include <stdio.h>

int main(void) {
  char line[900];
  int length = 0;
  while (1) {
    if (length >= 899) break;
    const int c = getchar();
    if (c == EOF) break;
    line[length++] = c;
  }
  line[length] = 0;
  return 0;
}
