// A line is taken apart, and text is put together, by string streams.
// only: clang-19
// run: --stdin 4
// expect: complete
#include <iostream>
#include <sstream>
#include <string>

static int table[4];

int main() {
  const int choice = std::cin.get();
  std::string line;
  std::getline(std::cin, line);
  if (choice == 'i') {
    std::istringstream words(line);
    std::string name;
    unsigned index = 0;
    if (words >> name >> index && name == "p" && index <= 4) table[index] = 1; // BUG: out-of-bounds-write
  } else if (choice == 'o') {
    std::ostringstream text;
    text << "more than fits in the object: " << line << 42 << std::endl;
    return table[text.str().size() - 32]; // BUG: out-of-bounds-read
  } else if (choice == 'b') {
    std::stringstream both;
    both << line << ",7";
    std::string field;
    std::getline(both, field, ',');
    int by = 1;
    both >> by;
    return 10 / (by - 7); // BUG: division-by-zero
  }
  return 0;
}
