// A variable is input through `getenv` and through the list, also after `setenv` has moved that.
// run: --inputs named --stdin 0 --env MODE:1 --env NAME:0..6
// expect: complete
#include <assert.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv, char** list) {
  char name[4];
  assert(!getenv("NAM") && getenv("NAME"));
  switch (*getenv("MODE")) {
  case 's':
    setenv("OTHER", "1", 1);
    strcpy(name, getenv("NAME")); // BUG: out-of-bounds-write
    break;
  case 'r': return getenv("NAME")[2]; // BUG: out-of-bounds-read
  case 'l':
    while (list[1]) ++list;
    assert(strcmp(*list, "NAME=root") != 0); // BUG: assertion
  }
  return 0;
}
