// A FILE ends with `fclose`, and what is written to any is checked. GCC turns the `printf` into `puts`.
// run: --stdin 4
// expect: complete
#include <stdio.h>

int main(void) {
  char word[3];
  const int choice = getchar();
  FILE* log = fopen("/dev/null", "w");
  if (choice == 'c') fclose(log);
  fputc('x', log); // BUG: use-after-free sanitizers-miss: the use is inside glibc
  if (choice == 'w') fwrite("ab", 1, 5, log); // BUG: out-of-bounds-read
  fread(word, 1, sizeof word, stdin);
  printf("%s\n", word); // BUG: out-of-bounds-read
  return 0;
}
