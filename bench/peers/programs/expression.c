// A recursive-descent calculator, with its division by zero.
// run: --stdin 6 --coverage path
// klee: --emit-all-errors
#include <unistd.h>

static char text[7], *at = text;
static int sum(void);

static int operand(void) {
  if (*at == '(') {
    at++;
    const int inner = sum();
    if (*at == ')') at++;
    return inner;
  }
  int value = 0;
  while (*at >= '0' && *at <= '9') value = value * 10 + *at++ - '0';
  return value;
}

static int product(void) {
  int value = operand();
  while (*at == '/') {
    at++;
    value /= operand();
  }
  return value;
}

static int sum(void) {
  int value = product();
  while (*at == '+') {
    at++;
    value += product();
  }
  return value;
}

int main(void) {
  read(0, text, sizeof text - 1);
  return sum() & 1;
}
