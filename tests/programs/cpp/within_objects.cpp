// These leave their elements, but not the object that holds them.
// run: --stdin 2
// expect: complete
// sanitizers-miss: all stay within one object
#include <array>
#include <cstdio>
#include <string>

static struct {
  std::array<int, 4> slots;
  int admin;
} account;

int main() {
  const int choice = getchar(), index = getchar();
  std::string text;
  if (index == 1) text = "a";
  if (choice == 0 && index <= 4) account.slots[index] = 1; // BUG: out-of-bounds-write
  if (choice == 1) return text.back(); // BUG: out-of-bounds-read
  if (choice == 2 && index < 4) account.slots[index] = text[text.size()];
  if (choice == 3 && index < 4) return std::string_view("abc,def", 3)[index]; // BUG: out-of-bounds-read
  return account.admin;
}
