#include "trial.h"

#include <math.h>

static long bitsOf(double number) {
  long bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static const char *anyFloatText(void) {
  static const char *const parts[] = {
      "0",   "1",   "25", "007", ".",  ".",   "-",        "+",      "e",      "E-",    "e+3",
      "e400", "e-330", "0x", "0X1f", "p", "P-2", "inf", "INFINITY", "infin", "nan", "NaN(", "nan(0x2a)",
      "_z)", "n",   "i",  " ",   " ", ",",  "9007199254740993"};
  static char text[ROOM];
  text[0] = 0;
  for (unsigned count = below(6); count > 0 && strlen(text) < 24; --count) strcat(text, PICK(parts));
  return text;
}

static void trial(unsigned round) {
  const char *source = round % 4 ? anyFloatText() : anyText("0012345789.. -+,", 7);
  char *text = knownText(source), *end = NULL;
  if (round % 3 == 0) TRY(bitsOf(atof(text))), TRY(bitsOf(strtof(text, NULL)));
  if (round % 8 == 0) TRY(bitsOf(strtold(text, NULL))), TRY(bitsOf(wcstod(knownWideText(source), NULL)));
  TRY(bitsOf(strtod(text, &end))), recordPointer(end, text);
  double wide = 7;
  float narrow = 7;
  int taken = -1;
  TRY(sscanf(text, round % 3 == 0 ? "%lf%f%n" : round % 3 == 1 ? "%lg%*c%e%n" : "%la%n", &wide,
             round % 3 == 2 ? (void *)&taken : &narrow, &taken));
  record(bitsOf(wide)), record(bitsOf(narrow)), record(taken);
}
