#include "std_testcase.h"

#ifndef OMITBAD
void badSink(int index) {
  int marks[ROOM] = {0};
  marks[index] = 1;
}
#endif

#ifndef OMITGOOD
void goodSink(int index) {
  int marks[ROOM] = {0};
  marks[index] = 1;
}
#endif
