// Classifies a triangle by the lengths of its sides.
#include <unistd.h>

enum shape { IMPOSSIBLE, SCALENE, ISOSCELES, EQUILATERAL };

static enum shape classify(int a, int b, int c) {
  // mutate from here
  if (a <= 0 || b <= 0 || c <= 0) return IMPOSSIBLE;
  int equal_pairs = 0;
  if (a == b) equal_pairs++;
  if (a == c) equal_pairs++;
  if (b == c) equal_pairs++;
  if (equal_pairs == 3) return EQUILATERAL;
  if (a + b <= c || a + c <= b || b + c <= a) return IMPOSSIBLE;
  // mutate to here
  return equal_pairs ? ISOSCELES : SCALENE;
}

int main(void) {
  int sides[3];
  if (read(0, sides, sizeof sides) != sizeof sides) return 0;
  return classify(sides[0], sides[1], sides[2]);
}
