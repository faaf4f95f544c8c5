// Initializers take input and have bugs before `main`, and destructors after it.
// run: --stdin 2
// expect: complete
#include <stdio.h>

static int table[4];

static int nextByte() { return getchar(); }

struct Marker {
  int slot;
  explicit Marker(int slot) : slot(slot) {}
  ~Marker() { table[slot] = 1; } // BUG: out-of-bounds-write
};

const int choice = nextByte(), value = getchar();
int looked = choice == 'l' ? table[value % 5] : 0; // BUG: out-of-bounds-read
Marker marker(choice == 'm' ? value & 4 : 0);

int main() {
  int sum = 0;
  const int few[] = {1, 2};
  try {
    if (choice == 't') throw value;
  } catch (int thrown) {
    for (int each : few) sum += each * thrown;
  }
  for (int each : few) sum -= each;
  return choice == 't' ? 10 / sum : 0; // BUG: division-by-zero
}
