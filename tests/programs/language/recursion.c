// Recursion that input steers, deep recursion that fits the stack, and some that does not.
// run: --stdin 2
// expect: complete
#include <assert.h>
#include <stdio.h>

static int isOdd(int n);
static int isEven(int n) { return n == 0 || isOdd(n - 1); }
static int isOdd(int n) { return n != 0 && isEven(n - 1); }
static long depth(long n) { return n == 0 ? 0 : 1 + depth(n - 1); }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int endless(int n) { return endless(n + 1) + 1; } // BUG: crash
static int heavy(int n) { char page[1 << 16]; page[n] = 1; return n == 200 ? 0 : heavy(n + 1) + page[n]; } // BUG: crash

int main(void) {
  int choice = getchar(), n = getchar();
  if (choice == 0) assert(isEven(n & 3) == !(n & 1));
  if (choice == 1) assert(depth(30000) != 29900 + n); // BUG: assertion
  if (choice == 2) assert(fibonacci(24) != 46300 + n); // BUG: assertion
  if (choice == 3) return endless(0);
  if (choice == 4) return heavy(0);
}
