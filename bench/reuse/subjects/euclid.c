// The greatest common divisor by repeated subtraction, cut off after a few steps.
#include <unistd.h>

enum { STEPS = 4 };

static int divisor(int a, int b) {
  int steps = STEPS;
  // mutate from here
  if (a <= 0 || b <= 0) return 0;
  while (steps-- && a != b) {
    if (a > b) a = a - b;
    else b = b - a;
  }
  // mutate to here
  return a;
}

int main(void) {
  int numbers[2];
  if (read(0, numbers, sizeof numbers) != sizeof numbers) return 0;
  divisor(numbers[0], numbers[1]);
  return 0;
}
