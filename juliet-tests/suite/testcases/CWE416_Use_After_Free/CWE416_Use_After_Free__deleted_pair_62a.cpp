// Through a reference parameter in another file.
#include "std_testcase.h"

#ifndef OMITBAD
void badSource(Pair*& pair);

void bad() {
  Pair* pair = nullptr;
  badSource(pair);
  showNumber(pair->left);
}
#endif

#ifndef OMITGOOD
void goodSource(Pair*& pair);

void good() {
  Pair* pair = nullptr;
  goodSource(pair);
  showNumber(pair->left);
}
#endif

#include "entry.h"
