// Reads a line over its own stack.
#include <stdio.h>

int main(void) {
  char word[8];
  return scanf("%s", word);
}
