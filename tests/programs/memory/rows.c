// An index that leaves its row is out of bounds, but a pointer may walk the whole array.
// run: --stdin 2
// expect: complete
#include <stdio.h>
#include <string.h>

static int grid[3][4];

static int cell(int rows[][4], int column) {
  return rows[1][column]; // BUG: out-of-bounds-read
}

int main(void) {
  const int choice = getchar(), index = getchar();
  if (choice == 0 && index <= 4) grid[0][index] = 1; // BUG: out-of-bounds-write
  if (choice == 1 && index < 6) return cell(grid, index);
  memset(grid[0], 0, sizeof grid);
  const int *first = &grid[0][0];
  return index < 12 ? first[index] + grid[index / 4][index % 4] : 0;
}
