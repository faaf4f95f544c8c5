#include "trial.h"

static void trial(unsigned round) {
  wchar_t *text = knownWideText(anyText("ab\xe9", 9)), *other = knownWideText(anyText("ab\xe9", 4));
  const size_t count = small(12);
  const wchar_t unit = (signed char)knownByte("ab\xe9z"[below(5)]);
  switch (round % 15) {
  case 0: TRY_POINTER(wmemcpy(text, other, count), text); break;
  case 1: TRY_POINTER(wmemmove(text + 1, text, count), text); break;
  case 2: TRY_POINTER(wmempcpy(text, other, count), text); break;
  case 3: TRY_POINTER(wmemset(text, unit, count), text); break;
  case 4: TRY_POINTER(wcscpy(text, other), text); break;
  case 5: TRY_POINTER(wcpcpy(text, other), text); break;
  case 6: TRY_POINTER(wcsncpy(text, other, count), text); break;
  case 7: TRY_POINTER(wcpncpy(text, other, count), text); break;
  case 8: TRY_POINTER(wcscat(text, other), text); break;
  case 9: TRY_POINTER(wcsncat(text, other, count), text); break;
  case 10: TRY(wcslen(wcsdup(text))), TRY(wcsnlen(text, count)); break;
  case 11:
    TRY(wcscmp(text, other)), TRY(wcsncmp(text, other, count));
    TRY(wmemcmp(text, other, count));
    break;
  case 12:
    TRY_POINTER(wcschr(text, unit), text), TRY_POINTER(wcschrnul(text, unit), text);
    TRY_POINTER(wcsrchr(text, unit), text), TRY_POINTER(wmemchr(text, unit, count), text);
    break;
  case 13: TRY_POINTER(wcsstr(text, other), text), TRY_POINTER(wcspbrk(text, other), text); break;
  case 14: TRY(wcsspn(text, other)), TRY(wcscspn(text, other)); break;
  }
}
