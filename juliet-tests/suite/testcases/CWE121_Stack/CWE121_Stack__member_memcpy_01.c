// Straight code. A copy runs from one member into the next.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  struct {
    char name[ROOM];
    long count;
  } entry;
  char source[sizeof entry] = "abc";
  memcpy(entry.name, source, sizeof entry);
  showText(entry.name);
}
#endif

#ifndef OMITGOOD
void good(void) {
  struct {
    char name[ROOM];
    long count;
  } entry;
  char source[sizeof entry] = "abc";
  memcpy(entry.name, source, sizeof entry.name);
  showText(entry.name);
}
#endif

#include "entry.h"
