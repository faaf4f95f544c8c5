// The driver of the containers. Input chooses each operation and its key: 8 bytes an operation.
#include <stdlib.h>
#include <unistd.h>

#ifndef OPERATIONS
#define OPERATIONS 5
#endif

static void insert(int key);
static void erase(int key);

int main(void) {
  struct {
    int inserts, key;
  } steps[OPERATIONS];
  if (read(0, steps, sizeof steps) != sizeof steps) return 0;
  for (int i = 0; i < OPERATIONS; i++) {
    if (steps[i].inserts)
      insert(steps[i].key);
    else
      erase(steps[i].key);
  }
  return 0;
}
