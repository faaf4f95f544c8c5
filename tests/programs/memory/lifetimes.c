// Pointers that outlive what they point to.
// run: --stdin 2
// expect: complete
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int* kept;
static void keep(int value) { int local = value; kept = &local; }
static void keepBlock(void) { kept = alloca(8); }
static int readDeeper(void) { int other[64] = {0}; return *kept + other[0]; } // BUG: use-after-return

int main(void) {
  int choice = getchar(), n = getchar();
  char *block = malloc(8), local[4];
  switch (choice) {
  case 0: keep(n); return *kept;        // BUG: use-after-return
  case 1: keep(n); getppid(); *kept = 1; break; // BUG: use-after-return
  case 2: keep(n); readDeeper(); break;
  case 3: keepBlock(); *kept = 1; break; // BUG: use-after-return sanitizers-miss: a block of alloca
  case 4: {
    char* larger = realloc(block, 64);
    block[0] = n; // BUG: use-after-free
    block = larger;
    break;
  }
  case 5: free(block + (n & 1)); return 0; // BUG: invalid-free
  case 6: free(n ? NULL : local); break;   // BUG: invalid-free
  case 7: {
    char* copy = strdup("text");
    free(copy);
    return copy[n & 3]; // BUG: use-after-free
  }
  case 8: {
    char* blocks[2] = {malloc(1), malloc(1)};
    free(blocks[n & 1]);
    free(blocks[n >> 1 & 1]); // BUG: double-free
    break;
  }
  }
  free(block);
}
