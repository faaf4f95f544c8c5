// All statements of a macro share one place, so most have no anchor.
// run: --stdin 2
// expect: complete
#include <stdio.h>
#include <unistd.h>

#define FILL(array, count) do { for (int i = 0; i < (count); i++) (array)[i] = i; } while (0)
#define MAX(a, b) ({ __typeof__(a) x = (a), y = (b); x > y ? x : y; })
#define DEFINE(name, size) static int name(int at) { int cells[size] = {0}; getppid(); return cells[at]; }
#define EACH(i, n) for (int i = 0; i < (n); i++)

DEFINE(defined, 5) // BUG: out-of-bounds-read

int main(void) {
  int choice = getchar(), n = getchar() & 7;
  char cells[3] = {0};
  if (choice == 0) FILL(cells, n);          // BUG: out-of-bounds-write
  if (choice == 1) return cells[MAX(n, 2)]; // BUG: out-of-bounds-read
  if (choice == 3) return defined(n);
  if (choice == 4) EACH(i, n) cells[i] = getppid() > 0; // BUG: out-of-bounds-write
}
