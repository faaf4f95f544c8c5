// Loops that fill containers and go through them, which only a proof ends.
// run: --stdin 0..12 --coverage error
// expect: complete paths<=200
#include <algorithm>
#include <iostream>
#include <list>
#include <string>
#include <vector>

static int foldEnds() {
  std::vector<int> all;
  for (char c; std::cin >> std::noskipws >> c;) all.push_back(c);
  if (all.empty()) return 0;
  int sum = all.back();
  const size_t half = (all.size() + 1) / 2;
  for (size_t i = 0; i != half; ++i) sum += all[i] + all[all.size() - i - 1];
  return sum;
}

static int addUp() {
  std::list<char> all;
  for (char c; std::cin.get(c);) all.push_front(c);
  int sum = 0;
  for (auto each = all.begin(); each != all.end(); each++) sum += *each;
  return sum;
}

static int reverse() {
  std::string text, reversed;
  for (char c; std::cin.get(c);) text = text + c;
  for (int i = text.size() - 1; i >= 0; i--) reversed += text[i];
  std::reverse(text.begin(), text.end());
  return text <= reversed;
}

int main() {
  switch (std::cin.get()) {
  case 'f': foldEnds(); break;
  case 'a': addUp(); break;
  case 'r': reverse(); break;
  }
}
