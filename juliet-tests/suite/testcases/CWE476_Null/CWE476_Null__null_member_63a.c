// Through a pointer to the pointer.
#include "std_testcase.h"

#ifndef OMITBAD
void badSink(Pair** pair);

void bad(void) {
  Pair* pair = NULL;
  badSink(&pair);
}
#endif

#ifndef OMITGOOD
void goodSink(Pair** pair);

void good(void) {
  Pair* pair = NULL;
  goodSink(&pair);
}
#endif

#include "entry.h"
