// A threaded interpreter: labels in a static table, in a local one, and as differences.
// run: --stdin 3
// expect: complete
#include <stdio.h>

static int fromStaticTable(const unsigned char* code) {
  static void* const table[] = {&&increment, &&triple};
  int value = 1, at = 0;
  char cells[9] = {0};
next:
  if (at == 2) return cells[value]; // BUG: out-of-bounds-read
  goto* table[code[at++] & 1];
increment:
  value++;
  goto next;
triple:
  value *= 3;
  goto next;
}

static int fromLocalTable(int choice, int divisor) {
  void* table[] = {&&plain, &&divided};
  goto* table[choice & 1];
plain:
  return 1;
divided:
  return 10 / divisor; // BUG: division-by-zero
}

static int fromDifferences(int choice, int divisor) {
  static const int offsets[] = {&&plain - &&plain, &&divided - &&plain};
  goto*(&&plain + offsets[choice & 1]);
plain:
  return 1;
divided:
  return 10 / divisor; // BUG: division-by-zero
}

int main(void) {
  unsigned char in[3];
  fread(in, 1, 3, stdin);
  if (in[0] == 0) return fromStaticTable(in + 1);
  if (in[0] == 1) return fromLocalTable(in[1], in[2]);
  return fromDifferences(in[1], in[2]);
}
