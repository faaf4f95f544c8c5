// Dense in input and in solver queries.
// run: --stdin 28 --coverage path
#include <unistd.h>

int main(void) {
  int v[7];
  if (read(0, v, sizeof v) != sizeof v) return 0;
  for (int i = 1; i < 7; i++) {
    int key = v[i], j = i;
    for (; j > 0 && v[j - 1] > key; j--) v[j] = v[j - 1];
    v[j] = key;
  }
  return 0;
}
