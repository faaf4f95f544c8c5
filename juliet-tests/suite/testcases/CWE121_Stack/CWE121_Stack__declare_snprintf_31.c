// Through a copy of the pointer.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  char text[2 * ROOM] = "";
  char line[ROOM];
  memset(text, 'x', 2 * ROOM - 1);
  char* first = line;
  {
    char* second = first;
    snprintf(second, 2 * ROOM, "%s", text);
  }
}
#endif

#ifndef OMITGOOD
void good(void) {
  char text[2 * ROOM] = "";
  char line[2 * ROOM];
  memset(text, 'x', 2 * ROOM - 1);
  char* first = line;
  {
    char* second = first;
    snprintf(second, 2 * ROOM, "%s", text);
  }
}
#endif

#include "entry.h"
