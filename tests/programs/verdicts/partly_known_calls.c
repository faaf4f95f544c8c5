// What these calls leave behind is not known, so nothing may be called complete.
// run: --stdin 1
// expect: incomplete reason=unchecked unchecked=2
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void summary(int status, void* lines) { (void)status, (void)lines; }

int main(void) {
  int lines = 0;
  struct tm unset, zeroed = {0};
  strptime("2024", "%Y", &zeroed);
  if (getchar() == 'd') strptime("2024", "%Y", &unset);
  on_exit(summary, &lines);
  return 0;
}
