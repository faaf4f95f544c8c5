// A store at a place that input decides, in an object that also holds a pointer to itself.
// run: --stdin 0..6
// expect: complete
#include <cstdlib>
#include <string>
#include <unistd.h>

int main() {
  char bytes[6];
  const std::string text(bytes, read(0, bytes, sizeof bytes));
  if (text.size() < 2) return 0;
  const std::string part = text.substr(2, 3);
  std::string message;
  message = "fifteen letters" + part;
  if (message.back() == '!') abort(); // BUG: abort
}
