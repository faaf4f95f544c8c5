#include "trial.h"

#include <strings.h>

static void compare(char *text, size_t count) {
  char *other = knownText(anyText("aA\xe9", 3));
  TRY(strlen(text)), TRY(strnlen(text, count));
  TRY(strcmp(text, other)), TRY(strncmp(text, other, count)), TRY(strcoll(text, other));
  TRY(strcasecmp(text, other)), TRY(strncasecmp(text, other, count));
  TRY(memcmp(text, other, count)), TRY(bcmp(text, other, count) != 0);
  // Compilers do some of these themselves.
  TRY(strcmp(text, "")), TRY(strcmp("a", text)), TRY(strncmp(text, "ab", 1));
  TRY(memcmp(text, "b", 1)), TRY(memcmp(text, "aAaz", 4)), TRY(strcmp("a", "z"));
}

static void trial(unsigned round) {
  char *text = knownText(anyText("aaAb,\xe9", 10)), *set = knownText(anyText("ab,", 2));
  const size_t count = small(12);
  const int byte = knownByte("ab\xe9z"[below(5)]) - 256 * below(2);
  char *rest = text, *token = NULL;
  switch (round % 8) {
  case 0: compare(text, count); break;
  case 1:
    TRY_POINTER(strchr(text, byte), text), TRY_POINTER(strchrnul(text, byte), text);
    TRY_POINTER(memchr(text, byte, count), text), TRY_POINTER(rawmemchr(text, 0), text);
    break;
  case 2:
    TRY_POINTER(strrchr(text, byte), text), TRY_POINTER(memrchr(text, byte, count), text);
    break;
  case 3:
    TRY_POINTER(strstr(text, set), text), TRY_POINTER(strcasestr(text, set), text);
    TRY_POINTER(memmem(text, count, set, small(3)), text);
    break;
  case 4:
    TRY(strspn(text, set)), TRY(strcspn(text, set)), TRY_POINTER(strpbrk(text, set), text);
    break;
  case 5:
    for (int i = 0; i < 3; ++i) TRY_POINTER(strtok(i ? NULL : text, set), text);
    break;
  case 6:
    for (int i = 0; i < 3; ++i) TRY_POINTER(strtok_r(i ? NULL : text, set, &token), text);
    recordPointer(token, text);
    break;
  case 7:
    for (int i = 0; i < 3; ++i) TRY_POINTER(strsep(&rest, set), text), recordPointer(rest, text);
    break;
  }
}
