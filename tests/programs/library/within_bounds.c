// Calls that use their buffers to the last byte are no findings, and most add no path.
// run: --stdin 0..10
// expect: complete paths<=6
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  char line[8], copy[8], pair[15], number[12], word[4], full[4] = {'a', 'b', 'c', 'd'};
  if (!fgets(line, sizeof line, stdin)) return 0;
  line[strcspn(line, "\n")] = 0;
  strcat(strcpy(pair, strcpy(copy, line)), line);
  sprintf(number, "%d", atoi(line));
  snprintf(word, sizeof word, "%s", pair);
  sscanf(line, "%3s", word);
  printf("%.4s.", full);
  if (strncmp(full, line, sizeof full) == 0) return 1;
  return memchr(full, 'd', 100) == NULL || strlen(word) > 3;
}
