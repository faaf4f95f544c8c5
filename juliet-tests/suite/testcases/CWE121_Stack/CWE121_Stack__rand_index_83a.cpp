// From the constructor to the destructor of a local.
#include "std_testcase.h"

#include "CWE121_Stack__rand_index_83.h"

#ifndef OMITBAD
void bad() { BadMarker marker; }
#endif

#ifndef OMITGOOD
void good() { GoodMarker marker; }
#endif

#include "entry.h"
