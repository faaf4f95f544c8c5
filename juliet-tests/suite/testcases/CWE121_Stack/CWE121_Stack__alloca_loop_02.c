// Behind a literal condition. A loop fills bytes as if they were ints.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  int* cells = NULL;
  if (3 > 2) cells = alloca(ROOM);
  for (int i = 0; i < ROOM; ++i) cells[i] = i;
  showNumber(cells[0]);
}
#endif

#ifndef OMITGOOD
void good(void) {
  int* cells = NULL;
  if (3 > 2) cells = alloca(ROOM * sizeof *cells);
  for (int i = 0; i < ROOM; ++i) cells[i] = i;
  showNumber(cells[0]);
}
#endif

#include "entry.h"
