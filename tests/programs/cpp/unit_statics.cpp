// Tables of which each unit has its own copy, and whose address debug info does not give.
// run: --stdin 2
// expect: complete
#include "tables.h"
#include <cstdio>

int inOtherUnit(int choice, int index);

int main() {
  const int choice = getchar(), index = getchar() & 7;
  return choice < 8 ? lookUp(choice, index) : inOtherUnit(choice - 8, index & 3);
}
// file: tables.h
namespace outer {
constexpr int named[4] = {1, 2, 3, 4};
namespace {
const int unnamed[4] = {5, 6, 7, 8};
template <int first>
struct Table {
  static constexpr int values[4] = {first, 2, 3, 4};
};
} // namespace
} // namespace outer

template <int first>
static const int* ofFunction() {
  static const int values[4] = {first, 2, 3, 4};
  return values;
}

static int lookUp(int choice, int index) {
  const int* table = nullptr;
  switch (choice) {
  case 0: table = outer::named; break;
  case 1: table = outer::unnamed; break;
  case 2: table = index & 1 ? outer::Table<1>::values : outer::Table<2>::values; break;
  case 3: table = index & 1 ? ofFunction<1>() : ofFunction<2>(); break;
  default: return 0;
  }
  return table[index]; // BUG: out-of-bounds-read
}
// file: other.cpp
#include "tables.h"

int inOtherUnit(int choice, int index) { return lookUp(choice, index); }
