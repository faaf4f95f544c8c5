// The C library reads some variables by itself.
// run: --stdin 0 --env TZ:4
// expect: incomplete reason=fixed-value
#include <time.h>

int main(void) {
  tzset();
  return 0;
}
