// `scanf`, `ungetc` and `getline` share one place in the input.
// run: --stdin 0..8
// expect: complete
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  int number = 0;
  if (scanf("%d", &number) != 1 || number != -12 || getchar() != ':') return 0;
  ungetc('!', stdin);
  char *line = NULL;
  size_t size = 0;
  if (getline(&line, &size, stdin) == 3 && !strcmp(line, "!ok") && feof(stdin))
    abort(); // BUG: abort
  free(line);
  return 0;
}
