#include "std_testcase.h"

#include "CWE121_Stack__rand_index_83.h"

BadMarker::BadMarker() : index(rand()) {}

BadMarker::~BadMarker() {
  int marks[ROOM] = {0};
  marks[index] = 1;
}
