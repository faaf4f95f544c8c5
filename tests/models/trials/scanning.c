#include "trial.h"

#include "scan_formats.h"

#include <stdarg.h>

static int throughList(const char *text, const char *format, ...) {
  va_list list;
  va_start(list, format);
  const int count = vsscanf(text, format, list);
  va_end(list);
  return count;
}

static void trial(unsigned round) {
  const char *text = knownText(anyScanText());
  if (round % 8 == 0)
    TRY(throughList(text, anyScanFormat(), TARGETS));
  else
    TRY(sscanf(text, anyScanFormat(), TARGETS));
}
