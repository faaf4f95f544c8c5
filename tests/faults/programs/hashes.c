// Asks the solver about so many divisions that its clauses take gigabytes.
#include <stdio.h>

int main(void) {
  unsigned long key = 0, hash = 0;
  fread(&key, sizeof key, 1, stdin);
  for (int round = 0; round < 400; ++round)
    hash = (hash * key + round) ^ (hash + key) / (key >> 40 | 1);
  if (hash == 0x123456789abcdef) puts("found");
}
