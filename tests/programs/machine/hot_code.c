// Hot recursions and loops go to the machine, and come back wherever input is touched.
// run: --stdin 2 --access-budget 1000
// expect: incomplete reason=unchecked
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static int secret, out; static int table[4];
static int walk(int n, int *p) { int mine = n; if (n == 0) return *p; return walk(n - 1, &mine) + walk(n - 1, &mine) > 0; }
static int peek(int n) { if (n == 0) { if (++out == 60000) table[secret & 7] = 1; return 1; } return peek(n - 1) + peek(n - 1); } // BUG: out-of-bounds-write
static int even(int n); static int odd(int n) { return n ? even(n - 1) + even(n - 1) : 0; }
static int even(int n) { return n ? odd(n - 1) + odd(n - 1) : 1; }
static int get(int i) { return i == 60000 ? secret : 1; }
static void sink(char *p, int i) { if (i == 300000) p[secret] = 1; } // BUG: out-of-bounds-write
static int cmp(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static void huge(void) { char x[9 << 20]; x[0] = 1; } // BUG: crash
int main(void) {
  int c = getchar(), a = getchar(), one = 1; long sum = 0;
  switch (c) {
  case 0: assert(walk(18, &one) + a != 9); break; // BUG: assertion
  case 1: secret = a; peek(16); break;
  case 3: assert(a + even(20) != 1048580); break; // BUG: assertion
  case 4: secret = a; for (int i = 0; i < 60010; i++) sum += get(i); assert(sum != 60020); break; // BUG: assertion
  case 5: { secret = a & 15; for (int i = 0; i < 300010; i++) { char x[10]; sink(x, i); } break; }
  case 6: { int *v = malloc(600 * 4); for (int i = 0; i < 600; i++) v[i] = i * 7919 % 4001; qsort(v, 600, 4, cmp); assert(v[a] != 100); break; } // BUG: assertion
  case 7: { char *p = 0; for (int i = 0; i < 200000; i++) { free(p); p = malloc(i % 9 + 1); } p[a & 3] = 1; break; } // BUG: out-of-bounds-write
  case 8: { for (int i = 0; i < 500000; i++) if (i == 60000) one = getchar(); assert(one + a != 5); break; } // BUG: assertion
  case 9: { int d = a; for (int i = 500000; i >= 0; i--) sum += 100 / i; } // BUG: division-by-zero
  case 10: huge(); break;
  case 11: { char b[4] = {a}, *p = b; for (int i = 0; i < 500000; i++) if (i == 60000) p = b + 2; p[a & 3] = 1; break; } // BUG: out-of-bounds-write
  case 12: { char *p = malloc(4); p[0] = a; for (int i = 0; i < 500000; i++) if (i == 60000) free(p); return p[0]; } // BUG: use-after-free
  case 13: { char *p = malloc(a % 5 + 1); for (int i = 0; i < 500000; i++) if (i == 60000) p[2] = 1; break; } // BUG: out-of-bounds-write
  }
}
