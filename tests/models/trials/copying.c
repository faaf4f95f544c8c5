#include "trial.h"

#include <strings.h>

static void trial(unsigned round) {
  char *to = knownText(anyText("xy", 8)), *from = knownText(anyText("abc\xe9", 12));
  const size_t count = small(20);
  const int byte = knownByte("ac\xe9z"[below(5)]) - 256 * below(2);
  char *copy = NULL;
  switch (round % 24) {
  case 0: TRY_POINTER(memcpy(to, from, count), to); break;
  case 1: TRY_POINTER(memmove(to + small(4), to + small(4), count), to); break;
  case 2: TRY_POINTER(mempcpy(to, from, count), to); break;
  case 3: bcopy(from, to, count); break;
  case 4: TRY_POINTER(memccpy(to, from, byte, count), to); break;
  case 5: TRY_POINTER(memset(to, byte, count), to); break;
  case 6: bzero(to, count); break;
  case 7: explicit_bzero(to, count); break;
  case 8: TRY_POINTER(strcpy(to, from), to); break;
  case 9: TRY_POINTER(stpcpy(to, from), to); break;
  case 10: TRY_POINTER(strncpy(to, from, count), to); break;
  case 11: TRY_POINTER(stpncpy(to, from, count), to); break;
  case 12: TRY_POINTER(strcat(to, from), to); break;
  case 13: TRY_POINTER(strncat(to, from, count), to); break;
  case 14: copy = strdup(from); break;
  case 15: copy = strndup(from, count); break;
  case 16: TRY_POINTER(__builtin___memcpy_chk(to, from, count, 30), to); break;
  case 17: TRY_POINTER(__builtin___mempcpy_chk(to, from, count, 30), to); break;
  case 18: TRY_POINTER(__builtin___memset_chk(to, byte, count, 30), to); break;
  case 19: TRY_POINTER(__builtin___strcpy_chk(to, from, 30), to); break;
  case 20: TRY_POINTER(__builtin___stpcpy_chk(to, from, 30), to); break;
  case 21: TRY_POINTER(__builtin___strncpy_chk(to, from, count, 30), to); break;
  case 22: TRY_POINTER(__builtin___strcat_chk(to, from, 30), to); break;
  case 23: TRY_POINTER(__builtin___strncat_chk(to, from, count, 30), to); break;
  }
  if (copy) record((long)copy), TRY(strlen(copy));
}
