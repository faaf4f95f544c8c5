// Once the assertion is known to fail, the count that makes it fail no longer keeps paths apart.
// run: --stdin 24 --coverage error
// expect: complete paths<=100
#include <assert.h>
#include <unistd.h>

int main(void) {
  char in[24];
  int count = 0;
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < 24; i++)
    if (in[i] == ',') count++;
  assert(count != 15); // BUG: assertion
  return 0;
}
