// Favours KLEE: there is nothing to do but start.
// run: --stdin 2 --coverage path
#include <unistd.h>

int main(void) {
  char in[2];
  read(0, in, sizeof in);
  if (in[0] == 'o' && in[1] == 'k') return 1;
  return 0;
}
