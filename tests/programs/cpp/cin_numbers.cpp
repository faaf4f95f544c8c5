// Numbers from std::cin are clamped and fail as libstdc++ has it: each path's values and state are
// compared with the process.
// only: clang-19
// run: --stdin 0..7
// expect: complete
#include <iostream>
#include <iterator>
#include <string>

static int table[4];

int main() {
  switch (std::cin.get()) {
  case 's': {
    short number = 1;
    if (std::cin >> number) break;
    if (number == -32768) return table[4]; // BUG: out-of-bounds-read
    return std::cin.eof() ? number == 0 : number == 1;
  }
  case 'u': {
    unsigned short first = 0;
    unsigned second = 0;
    if (std::cin >> first >> second && first == 65535) return 10 / second; // BUG: division-by-zero
    break;
  }
  case 'i': {
    std::cin.ignore(3, ',');
    std::cin >> std::ws;
    if (std::cin.peek() != 'x') break;
    const std::string rest(std::istreambuf_iterator<char>(std::cin), {});
    return table[rest.size()]; // BUG: out-of-bounds-read
  }
  }
  return 0;
}
