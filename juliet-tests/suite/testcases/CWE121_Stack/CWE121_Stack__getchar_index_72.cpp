// Through a vector.
#include "std_testcase.h"

#include <vector>

#ifndef OMITBAD
static void badSink(std::vector<int> indexes) {
  int marks[ROOM] = {0};
  if (indexes[1] >= 0) marks[indexes[1]] = 1;
}

void bad() {
  std::vector<int> indexes(1);
  indexes.insert(indexes.end(), 2, getchar());
  badSink(indexes);
}
#endif

#ifndef OMITGOOD
static void goodSink(std::vector<int> indexes) {
  int marks[ROOM] = {0};
  if (indexes[1] >= 0 && indexes[1] < ROOM) marks[indexes[1]] = 1;
}

void good() {
  std::vector<int> indexes(1);
  indexes.insert(indexes.end(), 2, getchar());
  goodSink(indexes);
}
#endif

#include "entry.h"
