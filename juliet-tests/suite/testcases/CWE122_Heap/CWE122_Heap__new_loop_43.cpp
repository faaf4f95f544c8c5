// Through a reference parameter.
#include "std_testcase.h"

#ifndef OMITBAD
static void badSource(int*& cells) { cells = new int[ROOM - 1]; }

void bad() {
  int* cells = nullptr;
  badSource(cells);
  for (int i = 0; i < ROOM; ++i) cells[i] = i;
  delete[] cells;
}
#endif

#ifndef OMITGOOD
static void goodSource(int*& cells) { cells = new int[ROOM]; }

void good() {
  int* cells = nullptr;
  goodSource(cells);
  for (int i = 0; i < ROOM; ++i) cells[i] = i;
  delete[] cells;
}
#endif

#include "entry.h"
