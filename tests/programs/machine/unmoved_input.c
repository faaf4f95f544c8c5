// These see standard input without moving in it.
// run: --stdin 2
// expect: complete
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void) {
  char byte = 0;
  if (rand() % 2) pread(0, &byte, 1, 1);
  else byte = *(char *)mmap(0, 1, PROT_READ, MAP_PRIVATE, 0, 0);
  if (byte == 'x') abort(); // BUG: abort
  return 0;
}
