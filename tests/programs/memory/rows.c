// An index that leaves its row is out of bounds, but a pointer may walk the whole array.
// run: --stdin 2
// expect: complete
#include <stdio.h>
#include <string.h>

static int grid[3][4];
static struct {
  char cells[3][3];
  struct { char name[2]; } players[2];
  char spare[16];
} board;

static int cell(int rows[][4], int column) {
  return rows[1][column]; // BUG: out-of-bounds-read
}

int main(void) {
  const int choice = getchar(), index = getchar();
  if (choice == 0 && index <= 4) grid[0][index] = 1; // BUG: out-of-bounds-write
  if (choice == 1 && index < 6) return cell(grid, index);
  if (choice == 2 && index < 4) board.cells[1][index] = 1; // BUG: out-of-bounds-write sanitizers-miss: within the struct
  if (choice == 3 && index < 4) board.cells[index][1] = 1; // BUG: out-of-bounds-write sanitizers-miss: within the struct
  if (choice == 4 && index < 3) board.players[index].name[0] = 1; // BUG: out-of-bounds-write sanitizers-miss: within the struct
  if (choice == 5 && index < 9) board.cells[index / 3][index % 3] = board.players[index % 2].name[1];
  memset(grid[0], 0, sizeof grid);
  const int *first = &grid[0][0];
  return index < 12 ? first[index] + grid[index / 4][index % 4] : 0;
}
