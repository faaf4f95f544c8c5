// A comparator is interpreted, also where the process has to catch up inside it.
// run: --stdin 3
// expect: complete
#include <stdlib.h>
#include <unistd.h>

static int ascending(const void *left, const void *right) {
  const int first = *(const unsigned char *)left, second = *(const unsigned char *)right;
  getpid();
  if (first == 7 && second == 9) abort(); // BUG: abort
  return first - second;
}

int main(void) {
  unsigned char bytes[3];
  if (read(0, bytes, 3) != 3) return 0;
  qsort(bytes, 3, 1, ascending);
  if (bytes[0] > bytes[1] || bytes[1] > bytes[2]) abort();
  return 0;
}
