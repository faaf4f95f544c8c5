#include "trial.h"

#include <stdarg.h>

static char format[ROOM];
static wchar_t wideFormat[ROOM];

static void makeFormat(const char *conversion) {
  static const char *const widths[] = {"", "", "1", "7", "12"};
  static const char *const precisions[] = {"", "", "", ".", ".0", ".2", ".9"};
  strcat(strcpy(format, "<%"), anyText("-+ #0", 2));
  strcat(strcat(format, PICK(widths)), PICK(precisions));
  strcat(strcat(format, conversion), "%%>");
  for (size_t i = 0; i < ROOM; ++i) wideFormat[i] = format[i];
}

static void throughList(unsigned way, size_t limit, int skipped, ...) {
  va_list list;
  va_start(list, skipped);
  record(va_arg(list, int));
  switch (way) {
  case 0: TRY(vsprintf(knownText(""), format, list)); break;
  case 1: TRY(vsnprintf(knownText(""), limit, format, list)); break;
  case 2: TRY(vswprintf(knownWideText(""), limit, wideFormat, list)); break;
  case 3: TRY(vprintf(format, list)); break;
  case 4: TRY(vfwprintf(stderr, wideFormat, list)); break;
  case 5: TRY(vdprintf(1, format, list)); break;
  case 6: TRY(vfprintf(stdout, format, list)); break;
  case 7: TRY(__builtin___vsnprintf_chk(knownText(""), limit, 0, 40, format, list)); break;
  }
  va_end(list);
}

#define PRINT(...)                                                                                 \
  switch (below(12)) {                                                                             \
  case 0: TRY(printf(format, __VA_ARGS__)); break;                                                 \
  case 1: TRY(fwprintf(stderr, wideFormat, __VA_ARGS__)); break;                                   \
  case 2: TRY(dprintf(2, format, __VA_ARGS__)); break;                                             \
  case 3: TRY(__builtin___sprintf_chk(knownText(""), 0, 44, format, __VA_ARGS__)); break;          \
  case 4: case 5: throughList(below(8), small(16), 0, 5, __VA_ARGS__); break;                      \
  case 6: case 7: TRY(swprintf(knownWideText("old"), small(16), wideFormat, __VA_ARGS__)); break;  \
  case 8: case 9: TRY(snprintf(knownText("old"), small(16), format, __VA_ARGS__)); break;          \
  default: TRY(sprintf(knownText("old"), format, __VA_ARGS__));                                    \
  }

static void writeToStreams(void) {
  char *text = knownText(anyText("ab", 5));
  record(puts(text)), record(fputs(text, stdout)), record(putchar(known(anyNumber())));
  record(fputc(text[0], stdout)), record(fwrite(text, small(3), small(4), stdout));
  record(write(1, text, small(9))), record(fflush(stdout)), record(fileno(stderr));
  record(fputws(knownWideText("ab"), stderr)), record(fputwc(knownByte('a'), stderr));
  // By now each has its kind of character.
  record(wprintf(L"%d", 1)), record(fprintf(stderr, "%d", 1));
}

static void trial(unsigned round) {
  static const char *const integers[] = {"d", "d", "i", "u", "o", "x", "X", "hhd", "hu", "ld", "lu", "zx", "llo", "p"};
  static const char *const floats[] = {"f", "e", "G", "a"};
  switch (round % 12) {
  case 0: makeFormat("s"); PRINT(below(6) ? knownText(anyText("ab", 10)) : NULL); break;
  case 1: makeFormat("ls"); PRINT(knownWideText(anyText("ab", 10))); break;
  case 2: makeFormat(below(2) ? "c" : "lc"); PRINT(knownByte('a' + below(9))); break;
  case 3: makeFormat(PICK(floats)); PRINT(((int)below(20000) - 9999) / 7.0); break;
  case 4:
    makeFormat("d|%*.*d|%.*s");
    PRINT((signed char)known(anyNumber()), (int)small(12) - 6, (int)small(6) - 2, (int)small(20),
          (int)small(5) - 1, knownText(anyText("ab", 4)));
    break;
  case 5:
    strcpy(format, "%2$s %1$hhd %2$s"), wcscpy(wideFormat, L"%2$s %1$hhd");
    PRINT((int)known(anyNumber()), knownText(anyText("ab", 4)));
    break;
  case 6: writeToStreams(); break;
  default: makeFormat(PICK(integers)); PRINT(known(below(6) ? anyNumber() : 0));
  }
}
