// Input can keep this loop going for ever, but it has only a few states.
// run: --stdin 0 --coverage error
// expect: complete
#include <stdlib.h>

int main(void) {
  int stage = 0, command;
  while ((command = rand()) != 0) {
    if (command == stage + 1) stage++;
    else stage = 0;
    if (stage == 4) abort(); // BUG: abort
  }
  return 0;
}
