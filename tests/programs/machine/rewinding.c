// Native calls between forks: each path starts from a checkpoint that another input made.
// run: --stdin 0..4
// expect: complete launches=1
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int total;
static int native(void) { return sysconf(_SC_PAGESIZE) / 4096; }

int main(void) {
  int* heap = calloc(2, sizeof *heap);
  char local[4] = {0};
  int a = getchar();
  heap[1] = a * 3;
  total = a + native();
  if (a > 'm') total += native();
  int b = getchar();
  char* pointer = local + (b & 3);
  total += b * native() + a;
  if (b & 4) *pointer = native();
  if (feof(stdin)) total -= native();
  if (getchar() == a) total += native();
  assert(heap[1] == a * 3);
  assert(total != 333 || local[2] != 1); // BUG: assertion
  free(heap);
}
