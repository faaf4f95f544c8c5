// Favours KLEE: each path calls a function that has no model, which costs us stops in the debugger.
// run: --stdin 8 --coverage path
#include <unistd.h>

int main(void) {
  unsigned char in[8];
  int count = 0;
  read(0, in, sizeof in);
  for (int i = 0; i < 8; i++)
    if (in[i] > 100) count++;
  return count + (getpid() < 0);
}
