// Through a pointer to a function of another file.
#include "std_testcase.h"

#ifndef OMITBAD
void badSink(int index);

void bad(void) {
  void (*sink)(int) = badSink;
  sink(ROOM);
}
#endif

#ifndef OMITGOOD
void goodSink(int index);

void good(void) {
  void (*sink)(int) = goodSink;
  sink(ROOM - 1);
}
#endif

#include "entry.h"
