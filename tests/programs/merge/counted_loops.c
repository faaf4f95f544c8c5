// Loops that a number from input bounds, which only a proof ends, beside twins with a late bug.
// run: --stdin 0..9 --coverage error
// expect: complete paths<=100
#include <stdio.h>
#include <stdlib.h>

static int next(void) {
  int number = 0;
  fread(&number, sizeof number, 1, stdin);
  return number;
}

static int fill(int count) {
  if (count < 1 || count > 9000) return 0;
  int* cells = malloc(count * sizeof *cells);
  for (int i = 0; i < count; i++) cells[i] = i;
  int sum = 0;
  for (int i = 0; i < count; i++) sum += cells[i];
  free(cells);
  return sum;
}

static int fillTooFar(int count) {
  if (count < 1 || count > 20) return 0;
  int* cells = malloc(count * sizeof *cells);
  for (int i = 0; i < count; i++) cells[i + i / 8] = i; // BUG: out-of-bounds-write
  free(cells);
  return 0;
}

static int fillRows(unsigned count) {
  char rows[4][6];
  for (unsigned i = 0; i < count; i++) rows[i % 4][i % 6] = 1;
  return 0;
}

static int leaveRow(unsigned count) {
  char rows[4][6];
  for (unsigned i = 0; i < count % 20; i++) rows[i % 2][i % 7] = 1; // BUG: out-of-bounds-write
  return 0;
}

static int countDown(int left) {
  unsigned turns = 0;
  while (left--) turns++;
  return turns;
}

int main(void) {
  const int choice = getchar(), number = next();
  switch (choice) {
  case 'f': return fill(number) > 9;
  case 'F': return fillTooFar(number);
  case 'r': return fillRows(number);
  case 'R': return leaveRow(number);
  case 'c': return countDown(number) > 9;
  }
  return 0;
}
