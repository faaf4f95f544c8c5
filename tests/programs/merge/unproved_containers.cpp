// Bugs with containers that show only after several turns, which no proof may hide.
// run: --stdin 0..7 --coverage error
// expect: complete
// sanitizers-miss: some of the reads lie within the capacity
#include <iostream>
#include <list>
#include <vector>

static int pastMiddle() {
  std::vector<int> all;
  for (char c; std::cin.get(c);) all.push_back(c);
  const size_t half = (all.size() + 1) / 2;
  int sum = 0;
  for (size_t i = 0; i != half; ++i) sum += all[i + i / 2 * 3]; // BUG: out-of-bounds-read
  return sum;
}

static int movedElements() {
  std::vector<int> all(4);
  all.clear();
  all.push_back(0);
  const auto first = all.begin();
  for (char c; std::cin.get(c);) all.push_back(c);
  return *first; // BUG: use-after-free
}

static int emptied() {
  std::vector<int> all(5);
  for (char c; std::cin.get(c);) {
    if (all.empty()) break;
    all.pop_back();
  }
  return all.front(); // BUG: out-of-bounds-read
}

static int longList() {
  std::list<char> all;
  for (char c; std::cin.get(c);) all.push_back(c);
  int left = 6;
  for (auto each = all.begin(); each != all.end(); ++each) left--;
  return 9 / left; // BUG: division-by-zero
}

int main() {
  switch (std::cin.get()) {
  case 'p': pastMiddle(); break;
  case 'm': movedElements(); break;
  case 'e': emptied(); break;
  case 'l': longList(); break;
  }
}
