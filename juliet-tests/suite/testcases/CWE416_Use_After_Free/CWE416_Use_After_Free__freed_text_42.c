// Through a result. The access is in a helper that all cases share.
#include "std_testcase.h"

#ifndef OMITBAD
static char* badSource(void) {
  char* text = calloc(ROOM, 1);
  if (!text) exit(1);
  text[0] = 'x';
  free(text);
  return text;
}

void bad(void) { showText(badSource()); }
#endif

#ifndef OMITGOOD
static char* goodSource(void) {
  char* text = calloc(ROOM, 1);
  if (!text) exit(1);
  text[0] = 'x';
  return text;
}

void good(void) { showText(goodSource()); }
#endif

#include "entry.h"
