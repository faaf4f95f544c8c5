#include "std_testcase.h"

#ifndef OMITBAD
void badSink(void* text);

void badRelay(void* text) { badSink(text); }
#endif

#ifndef OMITGOOD
void goodSink(void* text);

void goodRelay(void* text) { goodSink(text); }
#endif
