// Through a reference.
#include "std_testcase.h"

#include <new>

#ifndef OMITBAD
void bad() {
  alignas(Pair) char room[sizeof(int)];
  char* place = room;
  char*& alias = place;
  Pair* pair = new (alias) Pair;
  pair->right = 1;
}
#endif

#ifndef OMITGOOD
void good() {
  alignas(Pair) char room[sizeof(Pair)];
  char* place = room;
  char*& alias = place;
  Pair* pair = new (alias) Pair;
  pair->right = 1;
}
#endif

#include "entry.h"
