// AddressSanitizer does not check the string that these functions are given, but strlen's it does.
#include <string.h>

double __real_atof(const char* text);
double __real_strtod(const char* text, char** end);

static volatile size_t length;

double __wrap_atof(const char* text) {
  length = strlen(text);
  return __real_atof(text);
}

double __wrap_strtod(const char* text, char** end) {
  length = strlen(text);
  return __real_strtod(text, end);
}
