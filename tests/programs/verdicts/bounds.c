// Bounds that lie within a larger object, or that no declaration gives.
// run: --stdin 2 -- word
// expect: complete
// sanitizers-miss: all but one stay within memory that is in use
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

struct entry { int id; char name[8]; };
static _Alignas(16) char first[16], second[16];

int main(int argc, char** argv) {
  struct entry entries[2] = {{0}};
  int width = 3, grid[width][width];
  const char* last = "";
  const int choice = getchar(), n = getchar();
  if (choice == 0) entries[0].name[n & 15] = 1; // BUG: out-of-bounds-write
  if (choice == 1) grid[0][n & 3] = 1; // BUG: out-of-bounds-write
  if (choice == 7) (*(grid + 1))[n & 3] = 1; // BUG: out-of-bounds-write
  if (choice == 8) strcpy((union { char name[6]; double pair[2]; }){0}.name, "too long"); // BUG: out-of-bounds-write
  if (choice == 2) *(char*)((uintptr_t)first + 16) = second[0]; // BUG: out-of-bounds-write
  if (choice == 3) return argv[3] != NULL; // BUG: out-of-bounds-read
  if (choice == 4) strcat(argv[1], "s"); // BUG: out-of-bounds-write
  if (choice == 5) {
    char* page = mmap(NULL, 100, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page[n & 127] = 1; // BUG: out-of-bounds-write
    munmap(page, 100);
  }
  for (int turn = 0; choice == 6 && turn < 2; turn++) {
    char line[2] = "a";
    if (*last == 'b') return 1; // BUG: use-after-return
    last = line;
  }
  return 0;
}
