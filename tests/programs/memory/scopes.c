// Pointers to locals whose block has ended, and some that only look so.
// run: --stdin 2
// expect: complete
#define _GNU_SOURCE
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int first(const int* values) { return values[0]; } // BUG: use-after-return
static int compare(const void* left, const void* right) { return *(char*)left - *(char*)right; }

int main(void) {
  int choice = getchar(), n = getchar(), outer = 0, *kept = &outer;
  char* text = "";
  switch (choice) {
  case 0:
    if (n == 'x') {
      int inner = 3;
      kept = &inner;
    }
    return *kept; // BUG: use-after-return
  case 1:
    for (int i = 0; i < 2; i++) kept = &i;
    getppid();
    *kept = 1; // BUG: use-after-return
    break;
  case 2: {
    int inner[2] = {n, n};
    kept = inner;
  }
    return first(kept);
  case 3: {
    char name[8] = "name";
    text = name;
    goto done;
  }
  case 4: {
    char name[8] = "name";
    text = name;
  }
    // Nothing is touched.
    memcpy(&outer, text, n > 255);
    return 0;
  case 5: {
    char name[4] = "cab";
  again:
    text = name;
    qsort(text, 3, 1, compare);
    if (outer++ == 0) goto again;
    return *text;
  }
  case 6: {
    // GCC gives both arrays one place, so the native call stores the bits that `text` has.
    {
      char before[64] = "";
      text = before;
    }
    {
      char after[64] = "e";
      strtol_l(after, &text, 10, newlocale(LC_ALL_MASK, "C", 0));
      return *text;
    }
  }
  }
done:
  return strlen(text); // BUG: use-after-return
}
