// Floats, 128-bit integers, and the builtins and atomics that stand for arithmetic.
// run: --stdin 3
// expect: complete
#include <assert.h>
#include <stdatomic.h>
#include <stdio.h>

static __int128 square(__int128 value) { return value * value; }

int main(void) {
  int choice = getchar(), a = getchar(), b = getchar(), result;
  char cells[10] = {0};
  _Atomic int counter = 3;
  switch (choice) {
  case 0: return cells[(int)(a / 25.5f)];                     // BUG: out-of-bounds-read
  case 1: assert(a * 0.5 != 21.5); break;                     // BUG: assertion
  case 2: assert((long double)a + 0.25L != 7.25L); break;     // BUG: assertion
  case 3: assert(square((__int128)a << 40) >> 80 != 49); break; // BUG: assertion
  case 4: return ((unsigned __int128)1 << 100) / (unsigned __int128)a > 0; // BUG: division-by-zero
  case 5: assert(!__builtin_add_overflow(a << 23, b << 23, &result)); break; // BUG: assertion
  case 6: assert(__builtin_popcount(a) + __builtin_clz(b | 1) != 39); break; // BUG: assertion
  case 7: counter += a; assert(atomic_fetch_add(&counter, 1) != 9); break;   // BUG: assertion
  case 9: { _Bool flag = a; flag++; flag--; assert(!flag); break; }
  case 10: { float zero = 0, nan = zero / zero; assert(nan != nan && !(nan < a)); break; }
  case 11: { _Complex double z = 1 + 2i; z *= z; assert(__real__ z + a != 4); break; } // BUG: assertion
  }
}
