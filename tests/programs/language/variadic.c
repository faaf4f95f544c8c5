// Input passes through `...`, a copied list, and a list that is handed on.
// run: --stdin 3
// expect: complete
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

struct pair { long first, second, third; };

static long sumList(int count, va_list list) {
  long sum = 0;
  while (count--) sum += va_arg(list, int);
  return sum;
}

static long sumTwice(int count, ...) {
  va_list list, copy;
  va_start(list, count);
  va_copy(copy, list);
  long sum = sumList(count, list);
  getppid();
  sum += sumList(count, copy);
  va_end(copy);
  va_end(list);
  return sum;
}

static void mixed(int unused, ...) {
  va_list list;
  va_start(list, unused);
  double scale = va_arg(list, double);
  struct pair pair = va_arg(list, struct pair);
  char* target = va_arg(list, char*);
  target[pair.third * (int)scale] = 1; // BUG: out-of-bounds-write
  va_end(list);
}

static int length(const char* format, ...) {
  char text[16];
  va_list list;
  va_start(list, format);
  int count = vsnprintf(text, sizeof text, format, list);
  va_end(list);
  return count;
}

int main(void) {
  int choice = getchar(), a = getchar(), b = getchar();
  char cells[6];
  if (choice == 0) assert(sumTwice(8, 1, a, 1, 1, 1, 1, 1, b) != 812); // BUG: assertion
  if (choice == 1) mixed(0, 2.0, (struct pair){1, 2, a & 3}, cells);
  if (choice == 2) assert(length("%d-%s", 12, "abc") != a); // BUG: assertion
}
