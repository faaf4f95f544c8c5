// Standard input for KLEE without its POSIX layer, which would only slow it down.
#include <string.h>

void klee_make_symbolic(void* object, size_t size, const char* name);

long read(int descriptor, void* to, size_t wanted) {
  static char input[INPUT_SIZE];
  static size_t taken, calls;
  if (calls++ == 0) klee_make_symbolic(input, sizeof input, "stdin");
  if (wanted > sizeof input - taken) wanted = sizeof input - taken;
  memcpy(to, input + taken, wanted);
  taken += wanted;
  return wanted;
}
