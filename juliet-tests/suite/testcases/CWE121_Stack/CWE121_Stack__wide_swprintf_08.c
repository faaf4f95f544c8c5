// Behind a static function. The limit is too large, but the output is short.
#include "std_testcase.h"

static int isWanted(void) { return 1; }

#ifndef OMITBAD
void bad(void) {
  wchar_t line[ROOM];
  if (isWanted()) swprintf(line, 2 * ROOM, L"%d", 7);
}
#endif

#ifndef OMITGOOD
void good(void) {
  wchar_t line[ROOM];
  if (isWanted()) swprintf(line, ROOM, L"%d", 7);
}
#endif

#include "entry.h"
