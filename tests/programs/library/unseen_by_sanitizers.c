// Findings that crash nothing.
// run: --stdin 2
// expect: complete
// sanitizers-miss: they watch neither limits, wide copies nor the library's tables
#include <ctype.h>
#include <stdio.h>
#include <wchar.h>

int main(void) {
  char small[8];
  wchar_t wide[4];
  const int choice = getchar(), amount = getchar();
  switch (choice) {
  case 'a': return snprintf(small, amount & 15, "%d", 1); // BUG: oversized-limit
  case 'b': return swprintf(wide, sizeof wide, L"%d", 1); // BUG: oversized-limit
  case 'c': return snprintf(small, amount & 7, "%d", amount);
  case 'd': return *wcsncpy(wide, L"a", amount & 7); // BUG: out-of-bounds-write
  case 'e': return isalpha(amount + 1); // BUG: out-of-bounds-read
  case 'f': return isalpha(amount - 128);
  }
  return 0;
}
