// Inside a switch. A scanned number is an index.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  int index = -1;
  int marks[ROOM] = {0};
  switch (switchedOn) {
  case 1: fscanf(stdin, "%d", &index); break;
  default: return;
  }
  if (index >= 0 && index <= ROOM) marks[index] = 1;
}
#endif

#ifndef OMITGOOD
void good(void) {
  int index = -1;
  int marks[ROOM] = {0};
  switch (switchedOn) {
  case 1: fscanf(stdin, "%d", &index); break;
  default: return;
  }
  if (index >= 0 && index < ROOM) marks[index] = 1;
}
#endif

#include "entry.h"
