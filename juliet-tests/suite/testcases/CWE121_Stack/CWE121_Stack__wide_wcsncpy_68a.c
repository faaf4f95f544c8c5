// Through a global.
#include "std_testcase.h"

#ifndef OMITBAD
wchar_t* badTarget;
void badSink(void);

void bad(void) {
  wchar_t line[ROOM - 1];
  badTarget = line;
  badSink();
}
#endif

#ifndef OMITGOOD
wchar_t* goodTarget;
void goodSink(void);

void good(void) {
  wchar_t line[ROOM];
  goodTarget = line;
  goodSink();
}
#endif

#include "entry.h"
