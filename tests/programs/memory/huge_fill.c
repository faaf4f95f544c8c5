// One huge `memset` costs its own path, and not the run's memory.
// run: --stdin 1
// expect: incomplete
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  const size_t size = (size_t)8 << 30;
  const int c = getchar();
  char* block = c == 'x' ? malloc(size) : NULL;
  if (block) memset(block, 1, size);
  free(block);
  return 100 / (c - 'y'); // BUG: division-by-zero
}
