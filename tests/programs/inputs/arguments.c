// Arguments have bounds, come after the fixed ones, and hold no zero.
// run: --stdin 0 --arg 0..6 --arg 2 -- fixed
// expect: complete
#include <assert.h>
#include <string.h>

int main(int argc, char** argv) {
  char name[4];
  assert(argc == 4 && strcmp(argv[1], "fixed") == 0 && strlen(argv[3]) == 2);
  switch (argv[3][0]) {
  case 'c': strcpy(name, argv[2]); break; // BUG: out-of-bounds-write
  case 'r': return argv[2][1];            // BUG: out-of-bounds-read
  case 'w': argv[3][3] = 0; break;        // BUG: out-of-bounds-write
  case 'p':
    for (char* at = argv[3] - 1; *++at;) *at = '.';
    break;
  case 'd': return 10 / (argv[3][1] - 'x'); // BUG: division-by-zero
  }
  return 0;
}
