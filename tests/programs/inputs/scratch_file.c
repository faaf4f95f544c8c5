// Input that goes through a file of the program's own is not followed, and the verdict says so.
// run: --stdin 1
// expect: incomplete reason=fixed-value
#include <stdio.h>

int main(void) {
  FILE* file = fopen("scratch.txt", "w+");
  fputc(getchar(), file);
  rewind(file);
  return fgetc(file) == 'x';
}
