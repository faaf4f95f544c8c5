// Sorts indexes and then follows them, so the whole permutation matters. 16 bytes of input.
#include <unistd.h>

int main(void) {
  unsigned short keys[8];
  int order[7], sum = 0;
  if (read(0, keys, sizeof keys) != sizeof keys) return 0;
  for (int i = 0; i < 7; i++) {
    int j = i;
    for (; j > 0 && keys[order[j - 1]] > keys[i]; j--) order[j] = order[j - 1];
    order[j] = i;
  }
  for (int i = 0; i < 7; i++) sum += 5040 / (order[i] + 1);
  return sum & 1;
}
