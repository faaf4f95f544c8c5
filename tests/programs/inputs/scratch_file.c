// Input that goes through a file of the program's own is followed.
// run: --stdin 1
// expect: complete
#include <stdio.h>

int main(void) {
  FILE* file = fopen("scratch.txt", "w+");
  fputc(getchar(), file);
  rewind(file);
  if (fgetc(file) == 'x') return 1;
  return 0;
}
