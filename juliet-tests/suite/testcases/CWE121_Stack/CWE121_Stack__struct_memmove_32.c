// Through two pointers to one pointer, which is first copied while it has no value.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  Pair pairs[ROOM] = {{1, 2}};
  Pair copies[ROOM - 1];
  Pair* target;
  Pair** writer = &target;
  Pair** reader = &target;
  Pair* chosen = *writer;
  chosen = copies;
  *writer = chosen;
  memmove(*reader, pairs, sizeof pairs);
  showNumber(copies[0].right);
}
#endif

#ifndef OMITGOOD
void good(void) {
  Pair pairs[ROOM] = {{1, 2}};
  Pair copies[ROOM];
  Pair* target;
  Pair** writer = &target;
  Pair** reader = &target;
  Pair* chosen = *writer;
  chosen = copies;
  *writer = chosen;
  memmove(*reader, pairs, sizeof pairs);
  showNumber(copies[0].right);
}
#endif

#include "entry.h"
