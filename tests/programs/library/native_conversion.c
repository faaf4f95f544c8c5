// What has no model runs natively on fixed input, and the report says so.
// run: --stdin 4
// expect: incomplete reason=fixed-value
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char line[8];
  return fgets(line, sizeof line, stdin) && strtod(line, NULL) > 1;
}
