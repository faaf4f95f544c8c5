// A value stays unset through stores that input places, and through a loop that runs natively.
// run: --stdin 3
// expect: complete
// sanitizers-miss: it takes MemorySanitizer
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int late;
  unsigned hash = 0;
  _Bool* seen = malloc(8);
  const int choice = getchar(), first = getchar() & 7, second = getchar() & 7;
  seen[first] = 1;
  if (choice == 0 && seen[second]) puts("again"); // BUG: uninitialized-read
  if (choice == 1 && seen[first]) puts("first");
  if (choice != 2) return 0;
  for (int i = 0; i < 1000000; i++) hash += i;
  return late ? puts("late") : 0; // BUG: uninitialized-read
}
