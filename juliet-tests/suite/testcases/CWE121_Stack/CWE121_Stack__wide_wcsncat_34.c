// Through a union.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  wchar_t text[2 * ROOM] = L"";
  wchar_t line[ROOM] = L"";
  wmemset(text, L'x', 2 * ROOM - 1);
  union {
    wchar_t* in;
    wchar_t* out;
  } both;
  both.in = line;
  wcsncat(both.out, text, ROOM);
}
#endif

#ifndef OMITGOOD
void good(void) {
  wchar_t text[2 * ROOM] = L"";
  wchar_t line[ROOM] = L"";
  wmemset(text, L'x', 2 * ROOM - 1);
  union {
    wchar_t* in;
    wchar_t* out;
  } both;
  both.in = line;
  wcsncat(both.out, text, ROOM - 1);
}
#endif

#include "entry.h"
