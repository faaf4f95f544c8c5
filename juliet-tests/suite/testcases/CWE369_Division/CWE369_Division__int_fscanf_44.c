// Through a function pointer. A scanned number is a divisor.
#include "std_testcase.h"

#ifndef OMITBAD
static void badSink(int parts) { showNumber(ROOM % parts); }

void bad(void) {
  void (*sink)(int) = badSink;
  int parts = 1;
  fscanf(stdin, "%d", &parts);
  sink(parts);
}
#endif

#ifndef OMITGOOD
static void goodSink(int parts) {
  if (parts != 0) showNumber(ROOM % parts);
}

void good(void) {
  void (*sink)(int) = goodSink;
  int parts = 1;
  fscanf(stdin, "%d", &parts);
  sink(parts);
}
#endif

#include "entry.h"
