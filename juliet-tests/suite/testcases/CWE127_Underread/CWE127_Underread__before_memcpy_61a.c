// Through a result from another file.
#include "std_testcase.h"

#ifndef OMITBAD
char* badSource(char* text);

void bad(void) {
  char text[ROOM] = "x";
  char copy[ROOM];
  memcpy(copy, badSource(text), ROOM);
}
#endif

#ifndef OMITGOOD
char* goodSource(char* text);

void good(void) {
  char text[ROOM] = "x";
  char copy[ROOM];
  memcpy(copy, goodSource(text), ROOM);
}
#endif

#include "entry.h"
