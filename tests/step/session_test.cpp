#include "tests/step/dialogue.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

constexpr std::string_view lookup = R"(#include <unistd.h>
static int table[4] = {5, 6, 7, 8};
static int twice(int n) {
  int doubled = n * 2;
  return doubled;
}
static int pick(int index) {
  if (index > 8) return 0;
  if (index > 20) return -1;
  return table[index];
}
int main(void) {
  unsigned char in[2];
  if (read(0, in, 2) != 2) return 9;
  int index = twice(in[0]);
  int total = pick(index);
  for (int i = 0; i < 3; i++)
    total += in[1];
  return total;
}
)";

TEST_CASE("it moves as a debugger does, forward and back") {
  for (const std::string& compiler : compilers) {
    CAPTURE(compiler);
    Workspace here;
    here.build(compiler, lookup);
    expectDialogue(here, {"--stdin", "2"}, R"(
      > next
      error: the program is not running
      > b nowhere
      error: there is no function `nowhere`
      > b 99
      error: program.c has no code at or after line 99
      > b twice
      Breakpoint 1 at program.c:4, in twice.
      > r
      Breakpoint 1, twice (n=0) at program.c:4
      > bt
      #0  twice (n=0) at program.c:4
      #1  main () at program.c:15
      > up
      15      int index = twice(in[0]);
      > p n
      error: there is no `n` here
      > p index
      <uninitialized>
      > up
      error: this is the outermost frame
      > down
      > nxet
      error: unknown command `nxet`; did you mean `next`?
      > finish
      main () at program.c:15
      Value returned: 0  // stdin[0] * 2
      > n
      16      int total
      > s
      pick (index=0) at program.c:8
      > list
      7     static int pick
      8   >   if (index > 8)
      > back
      main () at program.c:16
      > back
      twice (n=0) at program.c:4
      > delete 2
      error: there is no breakpoint 2
      > delete 1
      > finish
      > until 17
      program.c:17
      > back
      16      int total
      > reverse-step
      twice (n=0) at program.c:5
      > break 18 if i == 2
      > c
      Breakpoint 2, main () at program.c:18
      > locals
      total = 5
      i = 2
      > back 2
      18        total
      > p i
      i = 1
      > delete
      > until
      19      return total;
      > next
      The program exited with status 5.
      > back
      19      return total;
      > reverse-continue
      program.c:14
      > back
      error: this is the first line
      > tbreak 6
      > continue
      5       return doubled;
      > reverse-continue
      > site
      Site: input may reach it.
      15      int index
    )");
  }
}

TEST_CASE("decisions can be asked about, assumed and flipped") {
  Workspace here;
  here.build("clang-19", lookup);
  expectDialogue(here, {"--stdin", "2"}, R"(
    > break 10
    > run
    A bug is possible here: read of 4 bytes at offset 16 (index 4) of `table`
    stdin = "\002a
    > path
    1   program.c:8: index > 8 is false  // stdin[0] < 5
    2   program.c:9: index > 20 is false (forced)
    > flip
    No input takes the other side: program.c:9: index > 20 is true
    1   program.c:8: index > 8 is false
    > print index
    formula: stdin[0] * 2
    range:   0 to 8
    > solve index == 10
    No: index == 10 cannot hold here.
    1   program.c:8: index > 8 is false
    > solve index < 9
    for every input
    > solve index == 6
    stdin = "\x03\x00"
    > input
    stdin = "\x00\x00"
    > assume
    stdin = "\x03\x00"
    The current input has a bug here
    > lldb frame variable index
    (int) index = 6
    > lldb p index + 1
    7
    > lldb expression index = 0
    > lldb continue
    error: breakpath runs the process
    > lldb frame variable index
    (int) index = 6
    > solve index == 2
    3   program.c:10: index == 6 is assumed
    > why index
    index depends on stdin[0], by way of:
    program.c:14: read(0, in, 2)  // reads input
    program.c:15: twice(in[0])  // passes 3
    program.c:4: int doubled = n * 2  // stores 6
    program.c:15: twice(in[0])  // returns 6
    program.c:16: pick(index)  // passes 6
    > continue
    program.c:10:10: error: read of 4 bytes at offset 24 (index 6)
    > input "\x01\x07"
    This input does not come here.
    No longer assumed: index == 6
    10      return table[index];
    > input "abc"
    error: stdin has 2 bytes in this session, not 3
    > until 19
    > next 2
    > until
    > why total
    total depends on stdin[0..1]
    program.c:18: total += in[1]  // stores 28, the last of 3 times
    > flip 1
    Flipped to program.c:8: index > 8 is true
    Next on this line: return 0
    > continue
    The program exited with status 21.
    > tree
    * program.c:8: index > 8 is true -> exit 21  <- here
    In all:
    1 refuted
    > input "\x02\x00"
    > run
    The current input has a bug here
  )");
}

TEST_CASE("explore stops at the first bug, or says what it has shown") {
  Workspace here;
  here.build("gcc", R"(#include <unistd.h>
    int main(void) {
      unsigned char in[21]; int seen[20] = {0}, table[8] = {0};
      if (read(0, in, sizeof in) != sizeof in) return 0;
      for (int i = 0; i < 20; i++)
        if (in[i] > 100) seen[i] = 1;
      if (in[20] <= 8) table[in[20]] = 1;
      return seen[0];
    })");
  expectDialogue(here, {"--stdin", "21"}, R"(
    > start
    > assume stdin[20] != 8
    > explore
    No bug from here on. The exploration is complete
    of them merged
    > tree
    is false -> merged
    > frame
    program.c:3
    > start
    > explore
    Found a bug
    program.c:7:
    [out-of-bounds-write
    > print in[20]
    = 8
    > save found.json
    > save program.c
    error: program.c exists and is not a test
  )");
  expectDialogue(here, {"--test", "found.json"},
                 "program.c:7:\nerror: write of 4 bytes\n> p in[20]\n= 8");
  expectDialogue(here, {"--stdin", "21", "--max-paths", "1", "--coverage", "path"},
                 "> start\n> assume stdin[20] != 8\n> explore\nis incomplete\n--max-paths");
}

TEST_CASE("a finding of any kind of input opens at its line") {
  Workspace here;
  here.build("clang-19", R"(#include <stdio.h>
    #include <stdlib.h>
    int sensor(void) { return 0; }
    int main(int argc, char** argv) {
      FILE* file = fopen("in.txt", "r");
      if (argv[1][0] != 'k' || argv[2][0] != 'x' || getenv("MODE")[0] != 'm' || fgetc(file) != 'f') return 1;
      int roll = rand();
      if (roll % 7 != 3 || sensor() != -5) return 2;
      return 10 / (rand() - 40);
    })");
  const Report report = here.analyze({"--arg", "1..3", "--env", "MODE:1", "--file", "in.txt:1",
                                      "--input-function", "sensor", "--", "k"});
  REQUIRE(report.findings() == std::set<std::string>{"9 division-by-zero"});
  here.must({"cp", report.bugs[0].test, "alone.json"});
  for (const std::string& test : {report.bugs[0].test, std::string("alone.json")})
    expectDialogue(here, {"--test", test}, R"(
      program.c:9:
      error: the divisor is zero
      > input
      arg1 = "x"
      env_MODE = "m"
      file1 = "f"
      rand =
      , 40
      > back 3
      7           int roll
      > input rand 10, 45
      > next
      > print roll
      roll = 10
      formula: rand[0]
      > solve env_MODE[0] == 'n' || file1[0] == 'g'
      No:
      > continue
      The program exited with status 2.
    )");
}

TEST_CASE("a loop that runs natively still stops at a breakpoint, and at its bug") {
  Workspace here;
  here.build("clang-19", R"(#include <stdlib.h>
    static int rare;
    int main(void) {
      char* cells = malloc(9000);
      for (int i = 0; i < 5000000; i++) {
        if (i == 4000000)
          rare++;
      }
      for (int i = 0; i <= 9000; i++)
        cells[i] = 1;
    })");
  expectDialogue(here, {}, R"(
    > break 7
    > run
    Breakpoint 1
    > print i
    i = 4000000
    > next 3
    > print i
    i = 4000001
    > continue
    ran natively, past --access-budget
    > explore
    program.c:10:
    error: write of 1 byte at offset 9000
    > back 40
    > print i
    i = 8980
    > continue
    error: write of 1 byte at offset 9000
  )");
}

TEST_CASE("in C++ it steps over the library, and looks into its containers") {
  Workspace here;
  here.write("program.cpp", R"(#include <cstdio>
    #include <map>
    #include <string>
    #include <vector>
    struct Shelf {
      std::vector<int> slots{1, 2, 3};
      int at(const std::string& key) const {
        int index = key[0] - 'a';
        return slots[index & 3];
      }
    };
    int main() {
      Shelf shelf; std::map<char, int> prices{{'b', 2}, {'a', 1}}; auto cheap = prices.begin();
      std::string key = "a!";
      key[0] += std::getchar();
      return shelf.at(key);
    })");
  here.must({"clang++-19", "-g", "-O0", "program.cpp", "-o", "program"});
  expectDialogue(here, {"--stdin", "1", "--solver-time", "600"}, R"(
    > start
    program.cpp:13
    > until 15
    > print prices
    {{first = 97 'a', second = 1}, {first = 98 'b', second = 2}}
    > print cheap->second + prices.size()
    = 3
    > step
    16          return shelf.at(key);
    > step
    at (this=<shelf>, key=...) at program.cpp:8
    > step
    A bug is possible here
    > print key
    key = "a!"
    > print *this
    {slots = {1, 2, 3}}
    > solve slots[index & 3] == slots.size() && key.back() == '!'
    Yes:
    > why index
    program.cpp:15: std::getchar()  // reads input
    program.cpp:8:
    ! basic_string
    > back
    8             int index
    > explore
    program.cpp:9:
    [out-of-bounds-read
  )");
}

TEST_CASE("the program's text, names and input never reach the terminal raw") {
  Workspace here;
  here.build("clang-19", "#include <unistd.h>\n"
                         "int main(void) { // \x1b[2J\n"
                         "  char in[2]; const char* text = \"\\x1b[1m\";\n"
                         "#line 4 \"odd\\033[5m.c\"\n"
                         "  if (read(0, in, 2) == 2 && in[0] == 27) return 1;\n"
                         "  return 0; }");
  expectDialogue(here, {"--stdin", "2"},
                 R"(
    > list 2
    \x1b[2J
    > run
    > flip
    odd\x1b[5m.c
    stdin = "\x1b
    > locals
    in = "\x1b"
    text = "\x1b[1m"
    > lldb frame variable text
  )"
                 "> print \x1b[m\nerror: expected a value before `\\x1b`");
}

} // namespace
} // namespace breakpath::testing
