// What recent.c calls, from the words of POSIX and C23, for a glibc that lacks it.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#if !__GLIBC_PREREQ(2, 38)

#define DEFINE(copy, concatenate, Unit)                                                            \
  size_t copy(Unit *to, const Unit *from, size_t size) {                                           \
    size_t length = 0;                                                                             \
    for (; from[length]; ++length)                                                                 \
      if (length + 1 < size) to[length] = from[length];                                            \
    if (size > 0) to[length < size ? length : size - 1] = 0;                                       \
    return length;                                                                                 \
  }                                                                                                \
  size_t concatenate(Unit *to, const Unit *from, size_t size) {                                    \
    size_t length = 0;                                                                             \
    while (length < size && to[length]) ++length;                                                  \
    return length + copy(to + length, from, size - length);                                        \
  }
DEFINE(strlcpy, strlcat, char)
DEFINE(wcslcpy, wcslcat, wchar_t)

long __isoc23_strtol(const char *text, char **end, int base) {
  const char *sign = text;
  while (isspace(*sign)) ++sign;
  const char *zero = sign + (*sign == '-' || *sign == '+');
  if ((base != 0 && base != 2) || zero[0] != '0' || tolower(zero[1]) != 'b' ||
      (zero[2] != '0' && zero[2] != '1'))
    return strtol(text, end, base);
  const long magnitude = strtol(zero + 2, end, 2);
  return *sign == '-' ? -magnitude : magnitude;
}

#endif
