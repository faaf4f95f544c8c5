// What a library computes from an unset number is unset, whether it has a model or runs natively.
// run: --stdin 2
// expect: complete
// sanitizers-miss: it takes MemorySanitizer
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

int main(void) {
  int letter, bits;
  double number;
  const int choice = getchar();
  if (getchar() == 's') letter = bits = 1, number = 2;
  if (choice == 0 && toupper(letter) == 'A') puts("letter"); // BUG: uninitialized-read
  if (choice == 1 && fabs(number) > 1) puts("number");       // BUG: uninitialized-read
  if (choice == 2 && ffs(bits) > 1) puts("bits");            // BUG: uninitialized-read
  if (choice == 3) printf("%d\n", tolower(letter));
  return 0;
}
