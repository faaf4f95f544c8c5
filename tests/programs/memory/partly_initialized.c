// Copying padding and unset members, or setting bits among unset ones, is no use of them.
// run: --stdin 2
// expect: complete
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct record { char tag; long value; int unset; unsigned flag : 1, other : 3; };

static struct record pass(struct record r) { return r; }

int main(void) {
  struct record a, b;
  a.tag = getchar();
  a.flag = 1;
  b = pass(a);
  getppid();
  struct record* c = malloc(sizeof *c);
  memcpy(c, &b, sizeof b);
  int cells[8], at = getchar() & 7;
  cells[at] = c->tag;
  getppid();
  assert(c->flag == 1);
  assert(cells[at] != 'u'); // BUG: assertion
  free(c);
}
