#include "trial.h"

#include <arpa/inet.h>
#include <math.h>
#include <strings.h>

#define KEEP(type, call) do { type value = call; memcpy(&results[resultCount], &value, sizeof value < 10 ? sizeof value : 10); resultCount += 2; } while (0)

#define FLOATS(type, suffix, x, y)                                                                 \
  record(isnan(x)), record(isinf(x)), record(isfinite(x)), record(isnormal(x));                    \
  record(fpclassify(x)), record(signbit(x)), record(__builtin_isinf(x));                           \
  record(isless(x, y)), record(islessequal(x, y)), record(isgreater(x, y));                        \
  record(isgreaterequal(x, y)), record(islessgreater(x, y)), record(isunordered(x, y));            \
  KEEP(type, fabs##suffix(x));                                                                     \
  KEEP(type, copysign##suffix(x, y));                                                              \
  if (areOrdinary) KEEP(type, fmin##suffix(x, y));                                                 \
  if (areOrdinary) KEEP(type, fmax##suffix(x, y))

#define ROUNDINGS(type, suffix, x)                                                                 \
  KEEP(type, trunc##suffix(x));                                                                    \
  KEEP(type, floor##suffix(x));                                                                    \
  KEEP(type, ceil##suffix(x));                                                                     \
  KEEP(type, (round##suffix)(x))

static void integers(void) {
  const uint64_t word = known(anyNumber());
  record(abs(word)), record(labs(word)), record(htons(word)), record(ntohl(word));
  record(__builtin_bswap16(word)), record(__builtin_bswap32(word)), record(__builtin_bswap64(word));
  record(__builtin_popcount(word)), record(__builtin_popcountl(word));
  record(__builtin_parity(word)), record(__builtin_parityll(word));
  record(ffs(word)), record(ffsl(word)), record(__builtin_ffs(word));
  record(__builtin_clrsb(word)), record(__builtin_clrsbl(word));
  if ((unsigned)word) record(__builtin_clz(word)), record(__builtin_ctz(word));
  if (word) record(__builtin_clzl(word)), record(__builtin_ctzll(word));
}

static double anyDouble(void) {
  static const double edges[] = {0, 0.5, 1, 1.5, 2.5, 0.49999999999999994, 4503599627370495.5,
                                 1e300, 1e-40, 5e-324, INFINITY, NAN};
  const double magnitude = below(2) ? PICK(edges) : below(100000) / 64.0;
  return below(2) ? magnitude : -magnitude;
}

static void disguise(void *number, size_t size) {
  for (unsigned char *byte = number; size-- > 0; ++byte) *byte = knownByte(*byte);
}

static void trial(unsigned turn) {
  integers();
  double x = anyDouble(), y = below(4) ? anyDouble() : x;
  const int areOrdinary = !isunordered(x, y) && (float)x != 0;
  if (turn % 3 == 0) {
    disguise(&x, 8), disguise(&y, 8);
    FLOATS(double, , x, y);
    ROUNDINGS(double, , x);
  } else if (turn % 3 == 1) {
    float u = x, v = y;
    disguise(&u, 4), disguise(&v, 4);
    FLOATS(float, f, u, v);
    ROUNDINGS(float, f, u);
  } else {
    long double u = x, v = y;
    // Other values of the exponent are not all numbers.
    disguise(&u, 7), disguise(&v, 7);
    FLOATS(long double, l, u, v);
  }
}
