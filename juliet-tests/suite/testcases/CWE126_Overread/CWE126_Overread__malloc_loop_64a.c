// Through a pointer to void.
#include "std_testcase.h"

#ifndef OMITBAD
void badSink(void* handle);

void bad(void) {
  char* block = calloc(ROOM - 1, 1);
  if (block) badSink(&block);
  free(block);
}
#endif

#ifndef OMITGOOD
void goodSink(void* handle);

void good(void) {
  char* block = calloc(ROOM, 1);
  if (block) goodSink(&block);
  free(block);
}
#endif

#include "entry.h"
