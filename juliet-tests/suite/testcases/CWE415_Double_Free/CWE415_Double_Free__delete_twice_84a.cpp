// From the constructor to the destructor of an object on the heap.
#include "std_testcase.h"

#include "CWE415_Double_Free__delete_twice_84.h"

#ifndef OMITBAD
void bad() { delete new BadOwner; }
#endif

#ifndef OMITGOOD
void good() { delete new GoodOwner; }
#endif

#include "entry.h"
