// A global flag steers a sink in another file. The padding overflows.
#include "std_testcase.h"

#ifndef OMITBAD
int badCopies;
void badSink(char* copy);

void bad(void) {
  badCopies = 1;
  badSink(alloca(ROOM - 1));
}
#endif

#ifndef OMITGOOD
int goodCopies;
void goodSink(char* copy);

void good(void) {
  goodCopies = 1;
  goodSink(alloca(ROOM));
}
#endif

#include "entry.h"
