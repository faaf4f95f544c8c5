// What has no model runs natively on fixed input, and the report says so.
// run: --stdin 4
// expect: incomplete reason=fixed-value
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>

int main(void) {
  char line[8];
  return fgets(line, sizeof line, stdin) && strverscmp(line, "1.2") > 0;
}
