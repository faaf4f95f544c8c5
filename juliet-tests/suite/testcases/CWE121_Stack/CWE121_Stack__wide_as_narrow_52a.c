// Through a chain of three files. A wide string is measured as a narrow one.
#include "std_testcase.h"

#ifndef OMITBAD
void badRelay(void* text);

void bad(void) {
  wchar_t text[ROOM] = L"";
  wmemset(text, L'x', ROOM - 1);
  badRelay(text);
}
#endif

#ifndef OMITGOOD
void goodRelay(void* text);

void good(void) {
  wchar_t text[ROOM] = L"";
  wmemset(text, L'x', ROOM - 1);
  goodRelay(text);
}
#endif

#include "entry.h"
