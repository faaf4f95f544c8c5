// A static flag steers the sink.
#include "std_testcase.h"

#ifndef OMITBAD
static int badAppends;

static void badSink(char* line) {
  if (badAppends) strcat(line, "yz");
}

void bad(void) {
  char line[ROOM] = "";
  memset(line, 'x', ROOM - 2);
  badAppends = 1;
  badSink(line);
}
#endif

#ifndef OMITGOOD
static int goodAppends;

static void goodSink(char* line) {
  if (goodAppends) strcat(line, "yz");
}

void good(void) {
  char line[ROOM] = "";
  memset(line, 'x', ROOM - 3);
  goodAppends = 1;
  goodSink(line);
}
#endif

#include "entry.h"
