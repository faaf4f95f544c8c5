// run: --stdin 3
// expect: complete
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char text[4] = {0};
  fread(text, 1, 3, stdin);
  if ((text[0] > '9') | (text[1] > '9') | (text[2] > '9')) return 0;
  if (atof(text) == 2.5) abort(); // BUG: abort
}
