#include "std_testcase.h"

#ifndef OMITBAD
void badSink(void* text) {
  wchar_t* copy = alloca((strlen(text) + 1) * sizeof *copy);
  wcscpy(copy, text);
}
#endif

#ifndef OMITGOOD
void goodSink(void* text) {
  wchar_t* copy = alloca((wcslen(text) + 1) * sizeof *copy);
  wcscpy(copy, text);
}
#endif
