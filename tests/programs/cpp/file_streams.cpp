// Input goes through manipulators into a file, and comes back through another stream.
// run: --stdin 1 --file words.txt:0..3
// expect: complete
#include <cassert>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

int main() {
  const int digit = std::cin.get() & 7;
  std::ostringstream text;
  text << std::setfill('*') << std::internal << std::setw(4) << -3 << std::left << std::setw(3) << "a"
       << std::hex << std::showbase << 255 << std::boolalpha << true << std::fixed << std::setprecision(2) << 1.005;
  assert(text.str() == "-**3a**0xfftrue1.00");
  {
    std::ofstream out("saved.txt");
    out << std::setw(3) << digit << std::endl << 2.5e10 << '\n';
  }
  std::ifstream saved("saved.txt");
  int back = 0;
  double number = 0;
  saved >> back >> number;
  assert(number == 2.5e10);
  saved.close();

  std::ifstream words("words.txt");
  words.seekg(0, std::ios::end);
  const long size = words.tellg();
  words.seekg(0);
  char first[2] = "";
  if (size != 3 || words.rdbuf()->sgetn(first, 1) != 1) return 0;
  std::string rest;
  if (!words.putback(first[0]) || !std::getline(words, rest) || rest.size() != 3) return 0;
  return 100 / (back - 5); // BUG: division-by-zero
}
