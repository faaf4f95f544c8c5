// Functions that glibc has from 2.38 on. Before that, stand_ins.c serves them.
#include "trial.h"

size_t strlcpy(char *, const char *, size_t);
size_t strlcat(char *, const char *, size_t);
size_t wcslcpy(wchar_t *, const wchar_t *, size_t);
size_t wcslcat(wchar_t *, const wchar_t *, size_t);
long strtolOfC23(const char *, char **, int) __asm__("__isoc23_strtol");

static void trial(unsigned round) {
  static const char *const starts[] = {"0b", "0B", "-0b", " 0b", "0", "0x", ""};
  const size_t size = small(14);
  char number[ROOM], *end;
  switch (round % 6) {
  case 0: TRY(strlcpy(knownText("xy"), knownText(anyText("ab", 12)), size)); break;
  case 1: TRY(strlcat(knownText(anyText("xy", 8)), knownText(anyText("ab", 8)), size)); break;
  case 2: TRY(wcslcpy(knownWideText("xy"), knownWideText(anyText("ab", 12)), size)); break;
  case 3:
    TRY(wcslcat(knownWideText(anyText("xy", 8)), knownWideText(anyText("ab", 8)), size));
    break;
  default:
    strcat(strcpy(number, PICK(starts)), below(3) ? anyText("00112b", 5) : anyText("01", 36));
    const char *text = knownText(number);
    TRY(strtolOfC23(text, &end, "\0\0\2\12\20"[below(5)])), recordPointer(end, text);
  }
}
