#include "std_testcase.h"

#include "CWE121_Stack__alloca_memcpy_81.h"

void GoodSink::take(char* line) const {
  const char text[2 * ROOM] = "x";
  memcpy(line, text, ROOM);
}
