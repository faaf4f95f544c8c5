// Through a static variable.
#include "std_testcase.h"

#ifndef OMITBAD
static void* badBlock;

static void badSink(void) { free(badBlock); }

void bad(void) {
  badBlock = malloc(ROOM);
  free(badBlock);
  badSink();
}
#endif

#ifndef OMITGOOD
static void* goodBlock;

static void goodSink(void) { free(goodBlock); }

void good(void) {
  goodBlock = malloc(ROOM);
  goodSink();
}
#endif

#include "entry.h"
