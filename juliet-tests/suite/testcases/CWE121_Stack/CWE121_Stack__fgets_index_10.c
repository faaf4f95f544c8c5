// Behind a global of another file. A line of input is an index.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  char line[12] = "";
  int marks[ROOM] = {0};
  if (!switchedOn || !fgets(line, sizeof line, stdin)) return;
  int index = atoi(line);
  if (index >= 0) marks[index] = 1;
}
#endif

#ifndef OMITGOOD
void good(void) {
  char line[12] = "";
  int marks[ROOM] = {0};
  if (!switchedOn || !fgets(line, sizeof line, stdin)) return;
  int index = atoi(line);
  if (index >= 0 && index < ROOM) marks[index] = 1;
}
#endif

#include "entry.h"
