#include "std_testcase.h"

#ifndef OMITBAD
char* badSource(char* text) { return text - 2; }
#endif

#ifndef OMITGOOD
char* goodSource(char* text) { return text; }
#endif
