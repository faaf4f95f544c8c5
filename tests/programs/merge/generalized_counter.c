// No count that 20 turns can reach fails the check, so one formula serves all counts of a turn.
// run: --stdin 20 --coverage error
// expect: complete paths<=21
#include <assert.h>
#include <unistd.h>

int main(void) {
  char in[20];
  int count = 0;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < 20; i++)
    if (in[i] == ',') count++;
  assert(count < 27);
  return 0;
}
