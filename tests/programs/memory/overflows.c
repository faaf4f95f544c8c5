// Bounds come from where a pointer was derived, wherever it has been since.
// run: --stdin 2
// expect: complete
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct account { char name[6]; short admin; int rights[2]; };
struct packet { int length; char data[]; };
static char global[5];
static char* const table[] = {global, "text"};
static _Thread_local char own[3];

static void throughInteger(void) {
  _Alignas(16) char lone[7];
  *(char*)(uintptr_t)(lone + 7) = 1; // BUG: out-of-bounds-write
}

int main(void) {
  int choice = getchar(), n = getchar() & 7;
  struct account account = {0}, accounts[2] = {0};
  char local[7] = {0}, *heap = calloc(1, 7);
  switch (choice) {
  case 0: account.name[n] = 1; break;                // BUG: out-of-bounds-write
  case 1: memset(accounts[n & 1].name, 1, n); break; // BUG: out-of-bounds-write sanitizers-miss: it stays in the struct
  case 2: *(char*)((uintptr_t)local + n) = 1; break; // BUG: out-of-bounds-write
  case 3: heap[n - 1] = 1; break;                    // BUG: out-of-bounds-write
  case 4: n = table[n & 1][n]; break;                // BUG: out-of-bounds-read
  case 5: n = *(int*)(heap + (n & 4)); break;        // BUG: out-of-bounds-read
  case 6: accounts[n & 3] = account; break;          // BUG: out-of-bounds-write
  case 7: own[n] = 1; break;                         // BUG: out-of-bounds-write
  case 8: {
    struct packet* packet = malloc(sizeof *packet + n);
    packet->data[4] = 1; // BUG: out-of-bounds-write
    free(packet);
    break;
  }
  case 9: {
    char* past = local + sizeof local;
    getppid();
    *past = 1; // BUG: out-of-bounds-write
    break;
  }
  case 10: throughInteger(); break;
  case 11: *table[1] = n; break;                      // BUG: crash
  case 12: {
    static char large[1 << 20];
    large[n << 18] = 1; // BUG: out-of-bounds-write
    break;
  }
  case 13: {
    int grid[2][4] = {{0}};
    n = grid[n & 3][1]; // BUG: out-of-bounds-read
    break;
  }
  case 14: n = "abc"[n]; break; // BUG: out-of-bounds-read
  }
  free(heap);
}
