// One finding of each basic kind, behind a condition on input.
// run: --stdin 3
// expect: complete
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

int table[8];

int main(void) {
  int choice = getchar(), a = getchar(), b = getchar();
  char local[5] = {0};
  int* heap = malloc(sizeof *heap);
  int* maybe = a == 'n' ? NULL : heap;
  *heap = 0;
  switch (choice) {
  case 'r': return free(heap), table[a % 9];       // BUG: out-of-bounds-read
  case 'w': local[a & 7] = 1; break;               // BUG: out-of-bounds-write
  case 'n': *maybe = 1; break;                     // BUG: null-dereference
  case 'z': b = 100 / (a - 'x'); break;            // BUG: division-by-zero
  case 'o': b = (INT_MIN + a) / (b | -255); break; // BUG: division-overflow
  case 'a': assert(a + b != 300); break;           // BUG: assertion
  case 'b':
    if (a == b + 1) abort(); // BUG: abort
    break;
  case 'u': free(heap); return a == 'u' ? *heap : 0; // BUG: use-after-free
  case 'd':
    if (a == 'd') free(heap);
    break;
  }
  free(heap); // BUG: double-free
  return local[0];
}
