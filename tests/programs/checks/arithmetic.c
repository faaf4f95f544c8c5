// run: --stdin 9 --check signed-overflow,shift
// expect: complete
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  struct __attribute__((packed)) { char choice; int a, b; } in;
  if (read(0, &in, sizeof in) != sizeof in) return 0;
  const int a = in.a, b = in.b;
  int count = INT_MAX - 1, result = 0;
  short small = a;
  switch (in.choice) {
  case 0: return a + b; // BUG: signed-overflow
  case 1: return a - 5; // BUG: signed-overflow
  case 2: return a * 1000; // BUG: signed-overflow
  case 3: return -a; // BUG: signed-overflow
  case 4: return a + 1 > a; // BUG: signed-overflow
  case 5: return 1u << b; // BUG: shift
  case 6: return (a & 0xff) << 24; // BUG: shift
  case 7: return a >> (b & 63); // BUG: shift
  case 8:
    if (a > 0) count++;
    if (b > 0) count++; // BUG: signed-overflow
    return 0;
  case 9: return (unsigned)a + b + ((long)a - b) + small++ + (a >> (b & 31)) + ((a & 1) << 30);
  case 10: return __builtin_add_overflow(a, b, &result) || (a < 100 && a + 7 == 9);
  case 11: return abs(a); // BUG: signed-overflow
  case 12: return (int)((long)a * b);
  }
}
