// Real programs set themselves up before they read anything. That work runs natively, once.
// run: --stdin 4
#include <stdlib.h>
#include <unistd.h>

static unsigned count_primes(unsigned below) {
  char *composite = calloc(below, 1);
  unsigned count = 0;
  for (unsigned n = 2; n < below; n++) {
    if (composite[n]) continue;
    count++;
    for (unsigned multiple = 2 * n; multiple < below; multiple += n) composite[multiple] = 1;
  }
  free(composite);
  return count;
}

int main(void) {
  char slots[64];
  unsigned first = count_primes(2000000) * 7, id;
  if (read(0, &id, sizeof id) != sizeof id) return 0;
  if (id >= first && id <= first + 64) slots[id - first] = 1; // BUG: out-of-bounds-write
  return 0;
}
