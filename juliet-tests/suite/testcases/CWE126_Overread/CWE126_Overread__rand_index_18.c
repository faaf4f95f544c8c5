// After a goto. A random number is an index.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  int marks[ROOM] = {0};
  goto pick;
pick:
  showNumber(marks[rand() % (ROOM + 1)]);
}
#endif

#ifndef OMITGOOD
void good(void) {
  int marks[ROOM] = {0};
  goto pick;
pick:
  showNumber(marks[rand() % ROOM]);
}
#endif

#include "entry.h"
