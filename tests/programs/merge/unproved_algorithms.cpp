// The twins of proved_algorithms.cpp, each with a bug that shows only after several turns.
// run: --stdin 0..7 --coverage error
// expect: complete
// sanitizers-miss: some of the reads lie within the capacity
#include <algorithm>
#include <cstdio>
#include <deque>
#include <string>
#include <vector>

template <char>
static int isLong() {
  int turns = 0;
  while (getchar() != EOF) turns++;
  return turns > 4;
}

static int cut() {
  const std::string text = "abc";
  return text.substr(3 + isLong<'s'>()).size(); // BUG: abort
}

static int search() {
  std::vector<int> all(3);
  const int wanted = isLong<'f'>();
  return *std::find(all.begin(), all.end(), wanted); // BUG: out-of-bounds-read
}

static int extremes() {
  std::vector<int> all(2);
  for (int left = isLong<'m'>(); left >= 0; left--) all.pop_back();
  return *std::max_element(all.begin(), all.end()); // BUG: out-of-bounds-read
}

static int tally() {
  std::vector<int> all(3);
  const int wanted = isLong<'c'>();
  return 9 / std::count(all.begin(), all.end(), wanted); // BUG: division-by-zero
}

static int lookUp() {
  std::vector<int> all(3);
  const int wanted = isLong<'b'>();
  return 9 / std::binary_search(all.begin(), all.end(), wanted); // BUG: division-by-zero
}

static int order() {
  std::vector<std::string> all{"long", "a"};
  const int more = isLong<'o'>();
  const std::string& first = all.front();
  if (first.size() < 4) return 0;
  std::sort(all.begin(), all.begin() + 1 + more);
  return first[3]; // BUG: out-of-bounds-read
}

static int queue() {
  std::deque<int> all;
  all.push_back(1), all.push_back(2);
  for (int left = isLong<'q'>(); left >= 0; left--) all.pop_front();
  return all.front(); // BUG: precondition
}

int main() {
  switch (getchar()) {
  case 's': cut(); break;
  case 'f': search(); break;
  case 'm': extremes(); break;
  case 'c': tally(); break;
  case 'b': lookUp(); break;
  case 'o': order(); break;
  case 'q': queue(); break;
  }
}
