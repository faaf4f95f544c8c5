// GCC gives the first test of these conditions the position of their keyword.
// run: --stdin 2
// expect: complete
#include <cstdio>
#include <string>

static int level;

int main() {
  const int first = getchar(), second = getchar();
  const std::string name = "name";
  const bool isOdd = first % 2;
  int cells[4] = {};
  level = second;
  if (first == 2 && second < 4) cells[second] = 1;
  if (first == 3 || second == 9) cells[0] = 2;
  else if (level == 5 && isOdd) cells[1] = 3;
  if (first == 4 &&
      second == 4)
    return cells[second]; // BUG: out-of-bounds-read
  if (
      first == 6 && second == 6)
    return 1;
  for (int i = 0; i < 2 && isOdd; ++i) cells[2]++;
  while (level == 7 && isOdd) level--;
  return cells[0] + static_cast<int>(name.size());
}
