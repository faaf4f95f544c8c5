// Correct code that looks like a bug to a careless check.
// run: --stdin 1
// expect: complete
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const long one __attribute__((used, section("keys"))) = 1;
static const long two __attribute__((used, section("keys"))) = 2;
extern const long __start_keys[], __stop_keys[];

__attribute__((noreturn)) static void leave(void) { fflush(NULL), exit(1); }
__attribute__((noreturn)) static void fail(void) { leave(); }

int main(void) {
  const int choice = getchar();
  if (choice == 0) return __start_keys[0] + __stop_keys[-1];
  if (choice == 1) raise(SIGTERM);
  if (choice == 2) fail();
  if (choice == 3) {
    char *old = calloc(8, 1), *cursor = old + 4, *grown = calloc(16, 1);
    cursor += grown - old;
    *cursor = 1;
  }
  if (choice == 4) {
    srand(7);
    const int drawn = rand();
    srand(7);
    assert(rand() == drawn);
  }
  if (choice == 6) {
    unsigned char flags[1];
    flags[0] &= (unsigned char)~4;
    if (flags[0] & 4) return 1;
  }
  if (choice == 5) {
    const time_t before = time(NULL);
    assert(time(NULL) >= before);
  }
  return 0;
}
