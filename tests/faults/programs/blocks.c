// Waits for input that never comes.
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int ends[2];
  char byte;
  if (getchar() == 'm' && pipe(ends) == 0) return read(ends[0], &byte, 1);
}
