// Inline assembly that input does not reach costs nothing, and what it writes is seen.
// run: --stdin 2
// expect: complete
#include <assert.h>
#include <stdio.h>

static inline int addOne(int value) {
  __asm__("incl %0" : "+r"(value));
  return value;
}

int main(void) {
  int choice = getchar(), a = getchar(), out = 0;
  char cells[8] = {0};
  __asm__ volatile("" ::: "memory");
  __asm__ volatile("nop");
  __asm__("movl $5, %0" : "=r"(out));
  if (choice == 0) return cells[out + (a & 3)]; // BUG: out-of-bounds-read
  if (choice == 1) assert(a + addOne(4) != 50); // BUG: assertion
  if (choice == 2) {
    __asm__("movl $7, %0" : "=m"(out));
    assert(out != a); // BUG: assertion
  }
}
