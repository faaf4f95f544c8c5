// Input travels through the containers, and findings lie in this file.
// run: --stdin 2
// expect: complete
#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <unistd.h>
#include <vector>

static int table[4];

static int throughVector(std::vector<int> values) { return table[values[2]]; } // BUG: out-of-bounds-read

int main() {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 0;
  const int value = in[1];
  switch (in[0]) {
  case 0: {
    std::vector<int> values;
    values.insert(values.end(), 3, value % 5);
    return throughVector(values);
  }
  case 1: {
    std::list<int> values{3, 1}, more{value};
    values.splice(values.begin(), more);
    values.reverse();
    values.pop_front();
    return 10 / values.back(); // BUG: division-by-zero
  }
  case 2: {
    std::map<int, int> slots;
    for (int key : {5, 3, 8, 1, 4, 7, 9, 2, 6}) slots[key] = key / 2;
    for (int key : {5, 1, 3, 7}) slots.erase(key);
    int sum = 0;
    for (const auto& [key, slot] : slots) sum += slot;
    if (const auto found = slots.find(value); found != slots.end())
      table[found->second] = sum; // BUG: out-of-bounds-write
    return slots.rbegin()->first;
  }
  case 3: {
    std::vector<int> values{1};
    const int& first = values.front();
    if (value == 'x') values.push_back(2);
    return first; // BUG: use-after-free
  }
  case 4: {
    std::vector<int> values(4);
    std::array<int, 3> few;
    std::copy(values.begin(), values.begin() + value % 5, few.begin()); // BUG: out-of-bounds-write
    break;
  }
  case 5: {
    std::vector<int> values{2, value & 7, 1};
    std::sort(values.begin(), values.end(), [](int left, int right) { return left > right; });
    return table[values.front()]; // BUG: out-of-bounds-read
  }
  }
  return 0;
}
