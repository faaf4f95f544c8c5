#include "std_testcase.h"

#ifndef OMITBAD
void badSource(Pair*& pair) {
  pair = new Pair{1, 2};
  delete pair;
}
#endif

#ifndef OMITGOOD
void goodSource(Pair*& pair) { pair = new Pair{1, 2}; }
#endif
