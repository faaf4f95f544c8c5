// Every form of statement, each computing something that a final check depends on.
// run: --stdin 2
// expect: complete
#include <assert.h>
#include <stdio.h>

static int loops(int n) {
  int sum = 0, i = 0;
  do sum += 2; while (++i < n);
  while (1) {
    if (i-- == 0) break;
    if (i & 1) continue;
    sum += 10;
  }
  for (int j = 0, k = 3; j < k; j++, k--) sum += j;
  return sum;
}

static int duff(int n) {
  int copied = 0, turns = (n + 3) / 4;
  switch (n % 4) {
  case 0: do { copied++;
  case 3:      copied++;
  case 2:      copied++;
  case 1:      copied++;
          } while (--turns > 0);
  }
  return copied;
}

static int jumps(int n) {
  int steps = 0;
  if (n == 2) goto inside;
again:
  steps += 1;
  for (;;) {
    steps += 10;
  inside:
    if (n-- > 2) goto again;
    break;
  }
  return steps;
}

static int ranges(int c) {
  switch (c) {
  default: return 0;
  case 'a' ... 'f': c++;
  case '_': return c;
  }
}

static int expressions(int n) {
  int twice = ({ int t = n; if (t > 100) t = 100; t * 2; });
  return (n++, twice ?: 7) + (n > 3 && n < 9);
}

static void add(int** total) { **total += 5; }

static int cleanups(int n) {
  int total = 0;
  for (int i = 0; i < 3; i++) {
    __attribute__((cleanup(add))) int* guard = &total;
    if (i == n) break;
  }
  return total;
}

int main(void) {
  int choice = getchar(), n = getchar();
  switch (choice) {
  case 0: assert(loops(n & 3) != 27); break;    // BUG: assertion
  case 1: assert(duff(n % 6 + 1) == n % 6 + 1); break;
  case 2: assert(jumps(n & 3) != 22); break;    // BUG: assertion
  case 3: assert(ranges(n) != 'g'); break;      // BUG: assertion
  case 4: assert(expressions(n) != 15); break;  // BUG: assertion
  case 5: assert(cleanups(n) != 10); break;     // BUG: assertion
  }
}
