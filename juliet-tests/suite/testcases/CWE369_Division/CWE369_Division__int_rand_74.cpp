// Through a map.
#include "std_testcase.h"

#include <map>

#ifndef OMITBAD
static void badSink(std::map<int, int> parts) { showNumber(ROOM / parts[2]); }

void bad() {
  std::map<int, int> parts;
  parts[1] = 1;
  parts[2] = rand();
  badSink(parts);
}
#endif

#ifndef OMITGOOD
static void goodSink(std::map<int, int> parts) {
  if (parts[2] != 0) showNumber(ROOM / parts[2]);
}

void good() {
  std::map<int, int> parts;
  parts[1] = 1;
  parts[2] = rand();
  goodSink(parts);
}
#endif

#include "entry.h"
