#include "tests/step/dialogue.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

constexpr std::string_view tally = R"(#include <stdlib.h>
#include <unistd.h>
static int total;
static void add(int* to, int total) {
  int twice = 2 * total;
  *to += twice;
}
int main(void) {
  unsigned char* in = malloc(4);
  short words[3] = {1, -2};
  char name[8] = "abc", unset[2];
  if (read(0, in, 4) != 4) return 9;
  for (int i = 0; i < 100000; i++)
    if (i == 99999) total = 1;
  add(&total, in[0]);
  free(in);
  return total;
}
)";

TEST_CASE("a watchpoint stops where its memory changes, for as long as that lives") {
  const Workspace here;
  here.build("gcc", tally);
  expectDialogue(here, {"--stdin", "0..4"}, R"(
    > input "\x03xyz"
    > start
    > watch total
    Watchpoint 1: total = 0
    > watch total + 1
    error: `total + 1` is not in the program's memory
    > watch stdin[0]
    error: `stdin[0]` is not in the program's memory
    > continue
    Watchpoint 1: total
    was: 0
    now: 1
    ! Breakpoint
    > print i
    i = 99999
    > tbreak add
    > continue
    > watch twice
    > continue
    Watchpoint 3: twice
    was: <uninitialized>
    now: 6
    6       *to += twice;
    > continue
    was: 1
    now: 7
    > next
    Watchpoint 3 is deleted
    16      free(in);
    > watch in[1]
    > info watchpoints
    1   watch total, hit 2 times
    4   watch in[1]
    > next
    Watchpoint 4 is deleted, since in[1] is gone.
    > back
    > delete 1
    > continue
    The program exited with status 7.
  )");
}

TEST_CASE("displays, memory, and formulas without what the path has settled") {
  const Workspace here;
  here.build("clang-19", tally);
  expectDialogue(here, {"--stdin", "0..4"}, R"(
    > display/x total
    1: total = <the program is not running
    > input "AB\x01\x02"
    > break 13
    > run
    1: total = 0x0
    > print in[0] + 1
    formula: stdin[0] + 1
    ! length
    > display in[1]
    2: in[1] = 66 'B'  // stdin[1]
    > x/5xb in
    0x41* 0x42* 0x01* 0x02*
    The next unit is not shown: with the current input, that reads out of bounds.
    > x/3dh words
    <words>:      1      -2       0
    > x/uh &words[1]
    <words+2>:  65534
    > x/s name + 1
    <name+1> "bc"
    > x/2c unset
    ??
    > x/2q in
    error: the formats are
    > x 0
    error: with the current input, that reads through a null pointer
    > until 15
    > step
    1: total = 0x41
    ! in[1]
    > undisplay 1 3
    error: there is no display 3
    > undisplay
    > next
    ! 1: total
  )");
}

} // namespace
} // namespace breakpath::testing
