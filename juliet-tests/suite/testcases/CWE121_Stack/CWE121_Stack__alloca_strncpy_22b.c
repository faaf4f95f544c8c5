#include "std_testcase.h"

#ifndef OMITBAD
extern int badCopies;

void badSink(char* copy) {
  if (badCopies) strncpy(copy, "x", ROOM);
}
#endif

#ifndef OMITGOOD
extern int goodCopies;

void goodSink(char* copy) {
  if (goodCopies) strncpy(copy, "x", ROOM);
}
#endif
