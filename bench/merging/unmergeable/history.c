// Every path divides by a different number, so no two paths are alike. 16 bytes of input.
#include <unistd.h>

int main(void) {
  unsigned char in[16];
  unsigned history = 1;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < 14; i++) {
    history *= 2;
    if (in[i] > 100) history++;
  }
  return 1000000 / history & 1;
}
