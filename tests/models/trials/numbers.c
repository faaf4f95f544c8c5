#include "trial.h"

static const char *const edges[] = {
    "9223372036854775807",   "9223372036854775808",    "-9223372036854775808",
    "-9223372036854775809",  "18446744073709551615",   "18446744073709551616",
    "-18446744073709551615", "0x7fffffffffffffff",     "0X10000000000000000",
    "01777777777777777777777", "02000000000000000000000", "000000000000000000000000012",
    "100000000000000000000000", "4294967297", "0x", "0xg", "-0x1F", "+-1", " \t\n-7z", "089", "zz",
    "3w5e11264sgsf", "3w5e11264sgsg", "0b101", "-0B", "0b2"};

static void trial(unsigned round) {
  static const int bases[] = {0, 0, 0, 10, 10, 16, 16, 8, 2, 36, 7, 11, 1, 37, -1};
  const char *source = round % 3 == 0   ? edges[round / 3 % COUNT(edges)]
                       : round % 3 == 1 ? anyText("0001789 -+xXaFgb", 6)
                                        : anyText("0123456789", 24);
  const int base = PICK(bases);
  if (below(5) == 0) {
    wchar_t *text = knownWideText(source), *end = NULL;
    TRY(wcstol(text, &end, base)), recordPointer(end, text), TRY(wcstoul(text, NULL, base));
    return;
  }
  char *text = knownText(source), *end = NULL;
  TRY(atoi(text)), TRY(atol(text)), TRY(strtoul(text, NULL, 0));
  TRY(strtol(text, &end, base)), recordPointer(end, text);
  TRY(strtoull(text, &end, (signed char)knownByte(base))), recordPointer(end, text);
}
