// Input comes from std::cin and travels through strings.
// only: gcc
// run: --stdin 0..5
// expect: complete
#include <cstring>
#include <iostream>
#include <string>
#include <string_view>

static int table[4];

int main() {
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  switch (std::cin.get()) {
  case 'n': {
    int index;
    if (std::cin >> index && index >= 0 && index <= 4) table[index] = 1; // BUG: out-of-bounds-write
    break;
  }
  case 'w': {
    std::string word;
    std::cin >> word;
    std::cout << "got " << word << ' ' << word.size() << std::endl;
    char copy[4];
    std::strcpy(copy, word.c_str()); // BUG: out-of-bounds-write
    break;
  }
  case 'l': {
    std::string line;
    if (!std::getline(std::cin, line)) break;
    const std::string longer = "a text of some length: " + line;
    if (std::string_view(longer).substr(23) == "ok") return table[line.size() * 2]; // BUG: out-of-bounds-read
    break;
  }
  case 'r': {
    char block[2];
    if (std::cin.read(block, 2)) return 10 / (block[0] - block[1]); // BUG: division-by-zero
    break;
  }
  case 'a': {
    char word[3];
    std::cin >> word; // BUG: out-of-bounds-write
    break;
  }
  }
  return 0;
}
