// C++20, hashing, sum types, and subscripts that stay within a container's capacity.
// link: -std=c++20
// only: gcc
// run: --stdin 2
// sanitizers-miss: they do not see spare capacity
// expect: complete
#include <compare>
#include <optional>
#include <span>
#include <string>
#include <unistd.h>
#include <unordered_map>
#include <variant>
#include <vector>

struct Version {
  int major, minor;
  auto operator<=>(const Version&) const = default;
};

static int table[4];

static int pick(std::span<const int> from, size_t index) { return from[index]; } // BUG: precondition

int main() {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 0;
  const int value = in[1];
  switch (in[0]) {
  case 0: return Version{value, 1} < Version{5, 0} ? pick(table, value) : 0;
  case 1: {
    std::unordered_map<std::string, int> slots;
    for (char name = 'a'; name < 'p'; ++name) slots[std::string(9, name)] = name - 'a';
    if (value == 'e') table[slots[std::string(9, value)]] = 1; // BUG: out-of-bounds-write
    break;
  }
  case 2: {
    const std::variant<int, std::optional<char>> either = value;
    return std::visit([](auto held) { return 10 / !!held; }, either); // BUG: division-by-zero
  }
  case 3: {
    std::vector<Version> versions;
    versions.reserve(8);
    versions.push_back({1, 2});
    return versions[value & 1].minor; // BUG: out-of-bounds-read
  }
  case 4: {
    const int count = in[0] - 2;
    std::string names[count];
    names[1] = "abc";
    return names[1][value % 5]; // BUG: out-of-bounds-read
  }
  }
  return 0;
}
