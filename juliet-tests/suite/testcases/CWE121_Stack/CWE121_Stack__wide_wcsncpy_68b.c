#include "std_testcase.h"

#ifndef OMITBAD
extern wchar_t* badTarget;

void badSink(void) { wcsncpy(badTarget, L"xy", ROOM); }
#endif

#ifndef OMITGOOD
extern wchar_t* goodTarget;

void goodSink(void) { wcsncpy(goodTarget, L"xy", ROOM); }
#endif
