// Behind a static variable. There is no room for the terminator.
#include "std_testcase.h"

static int isWanted = 1;

#ifndef OMITBAD
void bad(void) {
  char text[ROOM + 1] = "";
  char copy[ROOM];
  memset(text, 'x', ROOM);
  if (isWanted) strcpy(copy, text);
}
#endif

#ifndef OMITGOOD
void good(void) {
  char text[ROOM + 1] = "";
  char copy[ROOM + 1];
  memset(text, 'x', ROOM);
  if (isWanted) strcpy(copy, text);
}
#endif

#include "entry.h"
