// Calls through tables, members and casts, and callbacks from the C library.
// run: --stdin 3
// expect: complete
#include <assert.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

static int twice(int n) { return 2 * n; }
static int inverse(int n) { return 100 / n; } // BUG: division-by-zero
static int (*const table[])(int) = {twice, inverse, abs, NULL};
static int (*pick(int odd))(int) { return odd ? twice : abs; }
static int old(a, b) char a; short b; { return a + b; }

static int divisor;
static int compare(const void* left, const void* right) {
  return (*(const int*)left - *(const int*)right) + 0 * (9 / divisor); // BUG: division-by-zero
}
static int byDifference(const void* left, const void* right) { return *(const int*)left - *(const int*)right; }

int main(void) {
  int choice = getchar(), a = getchar(), b = getchar();
  if (choice == 0) return table[a & 3](b & 0); // BUG: null-dereference
  if (choice == 1) assert(pick(a & 1)(21) != b); // BUG: assertion
  if (choice == 2) assert(old(a, b) != -100); // BUG: assertion
  if (choice == 3) {
    static int keys[] = {3, 1, 2};
    size_t count = 3;
    divisor = a - 'q';
    int key = 2;
    assert(lfind(&key, keys, &count, sizeof key, compare) == &keys[2]);
  }
  if (choice == 4) {
    int (*local[2])(int) = {twice, twice};
    local[a & 1] = NULL;
    return local[b & 1](1); // BUG: null-dereference
  }
}
