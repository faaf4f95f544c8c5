// run: --stdin 2..6 --check uninitialized-read
// sanitizers-miss: only MemorySanitizer looks for these
// expect: complete
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct pair { char tag; long value; unsigned bit : 1; };

static int maybe(int set) {
  int value;
  if (set) value = 1;
  return value; // BUG: uninitialized-read
}

int main(void) {
  const int choice = getchar(), index = getchar() & 3;
  int table[4], copy;
  char text[8];
  struct pair one, two;
  int *block = malloc(4 * sizeof *block), *zeroed = calloc(4, sizeof *zeroed);
  table[0] = table[1] = table[3] = block[0] = 1;
  switch (choice) {
  case 0: return maybe(index);
  case 1: return table[index]; // BUG: uninitialized-read
  case 2: return block[index] > 0; // BUG: uninitialized-read
  case 3:
    copy = table[2];
    return copy + 1; // BUG: uninitialized-read
  case 4:
    read(0, text, 4);
    return text[2] == 'x'; // BUG: uninitialized-read
  case 5:
    text[0] = 'a';
    return strlen(text); // BUG: uninitialized-read
  case 6: return read(0, text, 4) > index && text[index] == 'x';
  case 7: return fgets(text, sizeof text, stdin) ? strlen(text) : 0;
  case 8:
    one.tag = one.bit = 1;
    two = one;
    copy = table[2];
    return two.tag + two.bit + zeroed[index] + table[index & 1];
  case 9:
    block[index] = 5;
    block = realloc(block, 8 * sizeof *block);
    return block[index] + block[0];
  case 10:
    getpid();
    return block[1] != 0; // BUG: uninitialized-read
  }
}
