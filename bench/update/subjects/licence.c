// Reads the features of a licence out of a key, through rounds of multiplication.
// run: --stdin 16 --coverage path
// edit: return 70; => return 71;
// edit: key[1] % 97 == 5 => key[1] % 97 == 6
// edit: features == 21 => features == 22
// edit: key[0] < 5000 => key[0] < 9000
#include <unistd.h>

int main(void) {
  unsigned short key[8], features = 0;
  if (read(0, key, sizeof key) != sizeof key) return 0;
  for (unsigned round = 0; round < 7; round++) {
    unsigned short mixed = (unsigned)(key[round] ^ key[round] >> 7) * (key[round + 1] | 1);
    mixed = (unsigned)(mixed ^ mixed >> 9) * 40503;
    if (mixed == 4321 + 2 * round) features |= 1u << round;
  }
  if (features == 21 && key[1] % 97 == 5) return 70;
  if (features == 3 && key[0] < 5000) return 80;
  return features;
}
