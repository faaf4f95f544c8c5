// Parses `name=digits` pairs. It has many paths and no hard condition.
// run: --stdin 6 --coverage path
// edit: return 3; => return 4;
// edit: c == ';' => c == ','
// edit: value > 500 => value > 600
// edit: c <= 'z' => c <= 'y'
#include <stdio.h>

int main(void) {
  int inValue = 0, value = 0, names = 0;
  for (int c; (c = getchar()) != EOF;) {
    if (c == ' ') continue;
    if (c == ';') inValue = value = 0;
    else if (!inValue && c >= 'a' && c <= 'z') names++;
    else if (!inValue && c == '=') inValue = 1;
    else if (inValue && c >= '0' && c <= '9') value = value * 10 + c - '0';
    else return 2;
    if (value > 500) return 3;
  }
  printf("%d %d\n", names, value);
  return 0;
}
