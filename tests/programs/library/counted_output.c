// `%n` runs natively, but what the call touches is checked first.
// run: --stdin 1
// expect: complete
#include <stdio.h>

int main(void) {
  char text[8];
  short small = 0;
  int count = 0;
  switch (getchar()) {
  case 0: sprintf(text, "abc%n", (int*)&small); break;  // BUG: out-of-bounds-write
  case 1: sprintf(text, "abc%ndefgh", &count); break;   // BUG: out-of-bounds-write
  case 2: snprintf(text, 9, "%nabcdefgh", &count); break; // BUG: out-of-bounds-write
  case 3: printf("abc%n", (int*)&small); break;         // BUG: out-of-bounds-write
  case 4:
    printf("ab%hn", &small);
    sprintf(text, "abc%ndefg", &count);
    return text[count + small + 3]; // BUG: out-of-bounds-read
  }
}
