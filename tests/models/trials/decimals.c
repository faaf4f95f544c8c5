#include "trial.h"

static long bitsOf(double number) {
  long bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static void trial(unsigned round) {
  const char *source = round % 2 ? anyText("0012345789.. -+,", 7) : anyText("0123456789.", 7);
  char *text = knownText(source), *end = NULL;
  TRY(bitsOf(atof(text))), TRY(bitsOf(strtof(text, NULL))), TRY(bitsOf(strtold(text, NULL)));
  TRY(bitsOf(strtod(text, &end))), recordPointer(end, text);
  if (round % 8 == 0) TRY(bitsOf(wcstod(knownWideText(source), NULL)));
  double wide = 7;
  float narrow = 7;
  int taken = -1;
  TRY(sscanf(text, round % 3 ? "%lf%f%n" : "%lg,%e%n", &wide, &narrow, &taken));
  record(bitsOf(wide)), record(bitsOf(narrow)), record(taken);
}
