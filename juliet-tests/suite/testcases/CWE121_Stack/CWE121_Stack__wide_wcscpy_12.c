// The flaw depends on two random choices.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  wchar_t text[2 * ROOM] = L"";
  wchar_t small[ROOM], large[2 * ROOM];
  wmemset(text, L'x', 2 * ROOM - 1);
  wchar_t* copy = coinFlip() ? small : large;
  if (coinFlip()) wcscpy(copy, text);
}
#endif

#ifndef OMITGOOD
void good(void) {
  wchar_t text[2 * ROOM] = L"";
  wchar_t small[ROOM], large[2 * ROOM];
  wmemset(text, L'x', 2 * ROOM - 1);
  wchar_t* copy = coinFlip() ? large : large;
  if (coinFlip()) wcscpy(copy, text);
}
#endif

#include "entry.h"
