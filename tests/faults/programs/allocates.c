// Allocates and fills memory without end.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  if (getchar() == 'm')
    for (;;) memset(malloc(1 << 24), 1, 1 << 24);
}
