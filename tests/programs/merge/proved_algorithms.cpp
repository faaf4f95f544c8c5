// Loops that only a proof ends, followed by `substr`, the algorithms and a `delete`.
// run: --stdin 0..16 --coverage error
// expect: complete paths<=24
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

static int cut() {
  std::string text;
  while (getchar() != EOF) text += 'a';
  return text.substr(text.size() / 2).size();
}

static int search() {
  std::vector<int> all;
  while (getchar() != EOF) all.push_back('x' + all.size());
  std::sort(all.begin(), all.end());
  if (all.empty()) return 0;
  int sum = *std::min_element(all.begin(), all.end()) + *std::max_element(all.begin(), all.end());
  sum += std::count(all.begin(), all.end(), 'x') + std::binary_search(all.begin(), all.end(), 'y');
  const auto found = std::find(all.begin(), all.end(), 'y');
  return found != all.end() ? *found : sum;
}

static void onHeap() {
  auto* all = new std::vector<int>;
  while (getchar() != EOF) all->push_back(1);
  delete all;
}

int main() {
  switch (getchar()) {
  case 'c': cut(); break;
  case 's': search(); break;
  case 'h': onHeap(); break;
  }
}
