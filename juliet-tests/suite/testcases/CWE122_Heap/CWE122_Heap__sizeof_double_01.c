// The wrong size is asked for, but here it is the same number.
#include "std_testcase.h"

#ifndef OMITBAD
void bad(void) {
  double* value = malloc(sizeof value);
  if (value) *value = 0.5;
  free(value);
}
#endif

#ifndef OMITGOOD
void good(void) {
  double* value = malloc(sizeof *value);
  if (value) *value = 0.5;
  free(value);
}
#endif

#include "entry.h"
