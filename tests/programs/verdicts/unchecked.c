// What cannot be checked makes the run incomplete, each at its own place.
// run: --stdin 1
// expect: incomplete reason=unchecked unchecked=3
#include <netinet/ether.h>
#include <stdio.h>
#include <stdlib.h>

static void writeLog(void) {
  char buffer[BUFSIZ];
  setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
}

int main(void) {
  char text[32], *to = text;
  size_t count = 4;
  struct ether_addr address = {{0}};
  const int choice = getchar();
  if (choice == 0) __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(0) : "memory");
  if (choice == 1) ether_ntoa_r(&address, text);
  if (choice == 2) writeLog(), fputs("", stderr), _Exit(0);
  return 0;
}
