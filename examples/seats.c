// Books a seat such as "12C". One seat that does not exist gets past the checks.
#include <stdio.h>
#include <stdlib.h>

enum { rows = 30, seatsInRow = 6 };

static char taken[rows * seatsInRow];

static int book(long row, char letter) {
  if (row < 1 || row > rows || letter < 'A' || letter > 'A' + seatsInRow) return 0;
  taken[(row - 1) * seatsInRow + (letter - 'A')] = 1;
  return 1;
}

int main(void) {
  char line[8] = "";
  if (!fgets(line, sizeof line, stdin)) return 1;
  char* letter;
  long row = strtol(line, &letter, 10);
  puts(book(row, *letter) ? "booked" : "no such seat");
  return 0;
}
