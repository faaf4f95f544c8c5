#include "std_testcase.h"

#ifndef OMITBAD
void badSink(char* places[]) { strcpy(places[1], "x"); }
#endif

#ifndef OMITGOOD
void goodSink(char* places[]) { strcpy(places[1], "x"); }
#endif
