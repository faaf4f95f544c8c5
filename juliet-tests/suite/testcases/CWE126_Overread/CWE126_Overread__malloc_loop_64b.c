#include "std_testcase.h"

#ifndef OMITBAD
void badSink(void* handle) {
  const char* block = *(char**)handle;
  long sum = 0;
  for (int i = 0; i < ROOM; ++i) sum += block[i];
  showNumber(sum);
}
#endif

#ifndef OMITGOOD
void goodSink(void* handle) {
  const char* block = *(char**)handle;
  long sum = 0;
  for (int i = 0; i < ROOM; ++i) sum += block[i];
  showNumber(sum);
}
#endif
