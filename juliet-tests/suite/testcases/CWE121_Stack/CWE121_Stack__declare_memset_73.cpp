// Through a list.
#include "std_testcase.h"

#include <list>

#ifndef OMITBAD
static void badSink(std::list<char*> lines) { memset(lines.back(), 0, ROOM); }

void bad() {
  char line[ROOM - 1];
  std::list<char*> lines;
  lines.push_back(line);
  badSink(lines);
}
#endif

#ifndef OMITGOOD
static void goodSink(std::list<char*> lines) { memset(lines.back(), 0, ROOM); }

void good() {
  char line[ROOM];
  std::list<char*> lines;
  lines.push_back(line);
  goodSink(lines);
}
#endif

#include "entry.h"
