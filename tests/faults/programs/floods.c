// Prints without end.
#include <stdio.h>

int main(void) {
  if (getchar() == 'm')
    for (long line = 0;; ++line) fprintf(line % 2 ? stdout : stderr, "%4000ld\n", line);
}
