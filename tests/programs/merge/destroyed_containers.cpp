// Containers that are used after their end, which shows only after several turns.
// run: --stdin 0..7 --coverage error
// expect: complete
#include <cstdio>
#include <vector>

using Row = std::vector<int>;

template <char>
static bool isLong() {
  int turns = 0;
  while (getchar() != EOF) turns++;
  return turns > 4;
}

static void add(Row& row, bool really) {
  if (really) row.back() = 1; // BUG: use-after-free
}

// Short input takes all the branches below, so that no new one leads to a bug.
static void destroyedTwice() {
  Row* row = new Row(3);
  for (int left = isLong<'t'>(); left >= 0; left--) row->~Row(); // BUG: double-free
}

static void destroyedBefore() {
  Row* row = new Row(3);
  add(*row, true);
  row->~Row();
  add(*row, isLong<'b'>());
}

static void deletedTwice() {
  Row* row = new Row(3);
  for (int left = isLong<'d'>(); left >= 0; left--) delete row; // BUG: use-after-free
}

int main() {
  switch (getchar()) {
  case 't': destroyedTwice(); break;
  case 'b': destroyedBefore(); break;
  case 'd': deletedTwice(); break;
  }
}
