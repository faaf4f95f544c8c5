// Has a bug that is easy to find, and then a branch that asks the solver to factor a large number.
#include <stdio.h>

int main(void) {
  unsigned long factors[2];
  if (fread(factors, sizeof factors, 1, stdin) != 1) return 9 / (getchar() + 1);
  // Primes with mixed bits, since a solver may guess those that are nearly all ones.
  const unsigned __int128 product = (unsigned __int128)3632310982162832183 * 6660331647540700511;
  if ((unsigned __int128)factors[0] * factors[1] == product) puts("factored");
}
