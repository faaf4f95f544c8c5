#include "std_testcase.h"

#include "CWE121_Stack__rand_index_83.h"

GoodMarker::GoodMarker() : index(rand()) {}

GoodMarker::~GoodMarker() {
  int marks[ROOM] = {0};
  if (index < ROOM) marks[index] = 1;
}
