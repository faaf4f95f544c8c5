#include "std_testcase.h"

#ifndef OMITBAD
void badSink(Pair** pair) { showNumber((*pair)->right); }
#endif

#ifndef OMITGOOD
void goodSink(Pair** pair) {
  if (*pair) showNumber((*pair)->right);
}
#endif
