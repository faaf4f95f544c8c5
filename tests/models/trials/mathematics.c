#include "trial.h"

#include <math.h>

#define KEEP(type, call) do { errno = 0; type value = call; record(errno); memcpy(&results[resultCount++], &value, sizeof value); } while (0)

#define ALL(type, f, x, y)                                                                         \
  KEEP(type, sqrt##f(x)); KEEP(type, log##f(x)); KEEP(type, exp##f(x)); KEEP(type, asin##f(x));    \
  KEEP(type, sin##f(x)); KEEP(type, pow##f(x, y)); KEEP(type, fmod##f(x, y));                      \
  KEEP(type, hypot##f(x, y)); KEEP(type, rint##f(x)); KEEP(type, ldexp##f(x, power));              \
  KEEP(type, frexp##f(x, &exponent)); record(exponent);                                            \
  KEEP(type, modf##f(x, &y)); KEEP(type, y);                                                       \
  record(lround##f(x)), record(lrint##f(x))

static double anyDouble(void) {
  static const double edges[] = {0, 0.5, 1, 1.5, 2.5, 0.49999999999999994, 4503599627370495.5,
                                 1e19, 1e300, 1e-40, 5e-324, INFINITY, NAN};
  const double magnitude = below(2) ? PICK(edges) : below(100000) / 64.0;
  return below(2) ? magnitude : -magnitude;
}

static void disguise(void *number, size_t size) {
  for (unsigned char *byte = number; size-- > 0; ++byte) *byte = knownByte(*byte);
}

static void trial(unsigned round) {
  // The formulas below ask the solver nothing.
  if (digits[round % 16] != round % 16) return;
  static const int powers[] = {0, 3, -3, -140, 200, -1070, 1020, 5000, -2147483647 - 1};
  const int power = known(PICK(powers));
  int exponent;
  double x = anyDouble(), y = anyDouble();
  float u = x, v = y;
  if (round % 2) {
    disguise(&x, 8), disguise(&y, 8);
    ALL(double, , x, y);
  } else {
    disguise(&u, 4), disguise(&v, 4);
    ALL(float, f, u, v);
  }
}
