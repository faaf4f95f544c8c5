// A format that input chooses or that lacks arguments, and copies onto their own source.
// run: --stdin 0..8
// expect: complete
// sanitizers-miss: what a format finds in the registers is chance
#include <stdio.h>
#include <string.h>

int main(void) {
  char line[8], text[16] = "twelve bytes";
  const int choice = getchar();
  if (!fgets(line, sizeof line, stdin)) return 0;
  switch (choice) {
  case 0: printf(line); break; // BUG: format-string
  case 1: return printf("%s and %s\n", line); // BUG: format-string
  case 2: return !memcpy(text, text + 4, line[0] & 7); // BUG: overlapping-copy
  case 3: return !strcpy(text, text + 1); // BUG: overlapping-copy
  case 4: return snprintf(text, sizeof text, "%s!", text); // BUG: overlapping-copy
  case 5: return !memmove(text, text + 4, line[0] & 7);
  case 6: return !memcpy(text, text + 8, line[0] & 7);
  }
  return 0;
}
