// The lengths of words that follow each other, as strings grow to hold them.
// run: --stdin 0..24
// expect: complete
#include <cassert>
#include <iostream>
#include <string>

int main() {
  std::string first, second;
  if (!(std::cin >> first >> second)) return 0;
  assert(!second.empty() && first.size() + second.size() < 24);
  if (first.size() == 3 && second.size() == 17)
    assert(second[14] != first[2] + 1); // BUG: assertion
  assert(!(std::cin >> std::noskipws >> first));
  return 0;
}
