// Models check every buffer that they touch, and place the finding at the call.
// run: --stdin 12
// expect: complete
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(void) {
  char text[12] = "", small[6] = "ab", full[4] = {'a', 'b', 'c', 'd'};
  const int choice = getchar();
  if (read(0, text, 10) != 10) return 0;
  switch (choice) {
  case 'a': strcpy(small, text); break; // BUG: out-of-bounds-write
  case 'b': strcat(small, text); break; // BUG: out-of-bounds-write
  case 'c': strncpy(small, "a", text[0] & 7); break; // BUG: out-of-bounds-write
  case 'd': sprintf(small, "<%d>", text[0]); break; // BUG: out-of-bounds-write
  case 'e': return sscanf(text, "%s", small); // BUG: out-of-bounds-write
  case 'f': return strchr(full, text[0]) != NULL; // BUG: out-of-bounds-read
  case 'g': return memcmp(text, full, text[0] & 7); // BUG: out-of-bounds-read
  case 'h': return printf("%.*s.", text[0] & 7, full); // BUG: out-of-bounds-read sanitizers-miss: they skip a precision of *
  case 'i': return strdup(text)[3]; // BUG: out-of-bounds-read
  }
  return 0;
}
