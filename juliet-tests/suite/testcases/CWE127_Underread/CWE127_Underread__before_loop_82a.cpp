// Through a virtual call on a pointer.
#include "std_testcase.h"

#include "CWE127_Underread__before_loop_82.h"

#ifndef OMITBAD
void bad() {
  int cells[ROOM] = {0};
  Reader* reader = new BadReader;
  showNumber(reader->sum(cells));
  delete reader;
}
#endif

#ifndef OMITGOOD
void good() {
  int cells[ROOM] = {0};
  Reader* reader = new GoodReader;
  showNumber(reader->sum(cells));
  delete reader;
}
#endif

#include "entry.h"
