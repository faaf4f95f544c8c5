// Through an array.
#include "std_testcase.h"

#ifndef OMITBAD
void badSink(char* places[]);

void bad(void) {
  char line[ROOM];
  char* places[3] = {NULL};
  places[1] = line - 1;
  badSink(places);
}
#endif

#ifndef OMITGOOD
void goodSink(char* places[]);

void good(void) {
  char line[ROOM];
  char* places[3] = {NULL};
  places[1] = line;
  goodSink(places);
}
#endif

#include "entry.h"
