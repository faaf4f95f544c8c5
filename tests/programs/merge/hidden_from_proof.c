// Bugs after a loop, in code that other paths have passed with no harm.
// run: --stdin 0..9 --coverage error
// expect: complete
#include <stdio.h>
#include <sys/mman.h>

static int compareLiterals(void) {
  const char *last = "a", *before = "a";
  unsigned count = 0;
  for (; getchar() != EOF; count++) {
    last = count & 1 ? "b" : "c";
    before = count & 1 ? "d" : "e";
  }
  return 9 / ((last == before) + (count < 8)); // BUG: division-by-zero
}

static int readLate(const char* page) {
  int last = 0;
  for (int count = 0; count < 6; count++)
    if ((last = getchar()) == EOF) return 0;
  return page[last]; // BUG: crash
}

int main(void) {
  char* page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const int choice = getchar();
  if (choice == 'l') return compareLiterals();
  if (choice != 'u') return readLate(page);
  munmap(page, 4096);
  return readLate(page);
}
