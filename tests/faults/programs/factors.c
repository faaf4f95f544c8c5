// Has a bug that is easy to find, and then a branch that asks the solver to factor a large number.
#include <stdio.h>

int main(void) {
  unsigned long factors[2];
  if (fread(factors, sizeof factors, 1, stdin) != 1) return 9 / (getchar() + 1);
  const unsigned __int128 product = (unsigned __int128)4611686018427387847 * 9223372036854775783;
  if ((unsigned __int128)factors[0] * factors[1] == product) puts("factored");
}
