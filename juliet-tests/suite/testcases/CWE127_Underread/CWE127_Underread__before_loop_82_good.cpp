#include "std_testcase.h"

#include "CWE127_Underread__before_loop_82.h"

long GoodReader::sum(const int* cells) {
  long total = 0;
  for (int i = ROOM - 1; i >= 0; --i) total += cells[i];
  return total;
}
