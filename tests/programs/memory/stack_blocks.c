// Variable-length arrays and alloca, with sizes that input chooses.
// run: --stdin 3
// expect: complete
#include <alloca.h>
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int last(int rows, int columns, int grid[rows][columns]) { return grid[rows - 1][columns - 1]; }

int main(void) {
  int choice = getchar(), size = getchar() % 12 + 1, at = getchar();
  if (choice == 0) {
    char array[size];
    if (at <= size) array[at] = 1; // BUG: out-of-bounds-write
  } else if (choice == 1) {
    int* block = alloca(size * sizeof(int));
    if (at == size) return block[at]; // BUG: out-of-bounds-read
  } else if (choice == 2) {
    int grid[2][size];
    grid[1][size - 1] = at;
    assert(sizeof grid == 8 * size);
    assert(last(2, size, grid) != 'x'); // BUG: assertion
  } else if (choice == 3) {
    for (int turn = 1; turn < 3; turn++) {
      char array[size + turn];
      memset(array, at, sizeof array);
      getppid();
      assert(array[size] == (char)at);
    }
  } else if (choice == 4) {
    char* blocks[2];
    for (int i = 0; i < 2; i++) blocks[i] = alloca(4), blocks[i][3] = i;
    return blocks[at & 1][size % 5]; // BUG: out-of-bounds-read
  } else if (choice == 5) {
    ((char*)alloca(10))[size] = 0; // BUG: out-of-bounds-write
  }
}
