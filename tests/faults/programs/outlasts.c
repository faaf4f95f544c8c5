// Has one bug before a path that keeps the process busy, and one after it.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int first = getchar();
  if (first == 'a') abort();
  if (first == 'm')
    for (volatile unsigned long turns = 0;; ++turns) continue;
  return 9 / (first - 'z');
}
