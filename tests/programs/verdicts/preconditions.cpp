// The preconditions of the library, sizes within capacities, and an inline initializer.
// run: --stdin 1
// link: -fsized-deallocation
// expect: complete
// sanitizers-miss: most need the library's own assertions
#include <bitset>
#include <cstdio>
#include <list>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

struct Base { int id = 0; };
struct Derived : Base { long more = 0; };

static int weights[3] = {1, 2, 3};
inline int total = std::accumulate(weights, weights + 3, 0);

int main() {
  std::vector<int> some{1, 2};
  some.reserve(8);
  std::string text = "ab";
  const std::map<int, int> table{{1, 2}};
  const std::optional<int> none;
  const std::list<int> empty;
  switch (std::getchar()) {
  case 0: return *none; // BUG: precondition
  case 1: return empty.front(); // BUG: precondition
  case 2: return table.find(2)->second; // BUG: precondition
  case 3: return *some.end(); // BUG: out-of-bounds-read
  case 4: return text[2] = 'c'; // BUG: precondition
  case 5: return text.c_str()[3]; // BUG: out-of-bounds-read
  case 6: delete static_cast<Base*>(new Derived); break; // BUG: invalid-free
  case 8: return std::bitset<3>()[some[1] + 1]; // BUG: precondition
  case 7: return text[2] = '\0', table.find(1)->second + some.back();
  }
}
