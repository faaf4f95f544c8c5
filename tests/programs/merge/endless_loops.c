// Loops that come back to the same state never end. One that counts is only long.
// run: --stdin 2
// expect: complete
// sanitizers-miss: the program hangs
#include <stdio.h>

int main(void) {
  int kind = getchar(), level = 0;
  if (kind == 'a')
    while (getchar() != '\n') continue; // BUG: infinite-loop
  if (kind == 'b')
    for (;;); // BUG: infinite-loop
  if (kind == 'c')
    while (level != 5) level = (level + 2) % 8; // BUG: infinite-loop
  if (kind == 'd')
    while (level != 300) level++;
  return 0;
}
