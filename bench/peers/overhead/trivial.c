// Start-up, and nothing else.
// run: --stdin 1
#include <unistd.h>

int main(void) {
  char letter = 0;
  return read(0, &letter, 1) == 1 && letter == 'x';
}
