// Through an argument.
#include "std_testcase.h"

#ifndef OMITBAD
static void badSink(long* block) {
  long values[ROOM] = {0};
  memcpy(block, values, sizeof values);
}

void bad(void) {
  long* block = malloc(ROOM * sizeof(int));
  if (block) badSink(block);
  free(block);
}
#endif

#ifndef OMITGOOD
static void goodSink(long* block) {
  long values[ROOM] = {0};
  memcpy(block, values, sizeof values);
}

void good(void) {
  long* block = malloc(ROOM * sizeof(long));
  if (block) goodSink(block);
  free(block);
}
#endif

#include "entry.h"
