// Loops over input that only a proof ends, beside those in which it must not hide a late bug.
// run: --stdin 0..18 --coverage error
// expect: complete paths<=150
#include <stdio.h>

static int average(void) {
  long sum = 0;
  int count = 0;
  for (int c; (c = getchar()) != EOF; count++)
    if (c & 1) sum += c;
  return count ? sum / count : 0;
}

static int factorial(void) {
  unsigned n = 0, product = 1;
  if (fread(&n, sizeof n, 1, stdin) != 1) return 0;
  for (unsigned i = 0; i < n % 1000; i++) product *= i + 1;
  return product > 0;
}

static int lateOverflow(void) {
  char kept[12];
  int count = 0;
  for (int c; (c = getchar()) != EOF;) kept[count++] = c; // BUG: out-of-bounds-write
  return count;
}

static int lateDivision(void) {
  int left = 15, share = 0;
  while (getchar() != EOF) share = 100 / --left; // BUG: division-by-zero
  return share;
}

int main(void) {
  switch (getchar()) {
  case 'a': return average() > 300;
  case 'f': return factorial() > 1;
  case 'o': return lateOverflow() > 50;
  case 'd': return lateDivision() > 100;
  }
  return 0;
}
