#include "tests/step/dialogue.h"

#include <doctest/doctest.h>

#include <sstream>

#include <fmt/core.h>

namespace breakpath::testing {
namespace {

constexpr std::string_view declarations = R"(#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define ROWS 2
#define LAST ROWS - 1
enum colour { red, green = 5, blue };
typedef struct node { short value; struct node* next; } node_t;
struct flags { unsigned ready : 1; int level : 4; union { char tag; int whole; }; };
static const char* names[] = {"ab", "cd"};
int grid[ROWS][3] = {{1, 2, 3}, {4, 5, 6}};
int main(void) {
  signed char c = -3; unsigned char byte = 200; unsigned u = 7; long big = -5000000000;
  double d = 2.5; float f = 0.1f; _Bool yes = 1; enum colour hue = blue;
  node_t last = {-2, 0}, first = {9, &last}, *p = &first;
  struct flags bits = {1, -3, {.whole = 0x141}};
  char text[8] = "hi\n"; int* heap = calloc(3, sizeof *heap); static int calls = 4;
  int lengths[u]; void* any = &big; heap[1] = 11; lengths[6] = 66;
)";

TEST_CASE("an expression has the value that the compiler gives it") {
  const Words expressions{"c + byte",
                          "c < u",
                          "c < byte",
                          "big < u",
                          "-u",
                          "-u / 2",
                          "c / 2",
                          "c % 2",
                          "c >> 1",
                          "-u >> 1",
                          "byte << 23",
                          "1L << 40",
                          "~byte",
                          "!c + !!big",
                          "(char)byte",
                          "(unsigned short)c",
                          "(_Bool)256",
                          "0xffffffff + 1",
                          "4294967295 + 1",
                          "-1 < 0u",
                          "010 + 0b11",
                          "'a' + '\\xff'",
                          "sizeof 'a'",
                          "d * 3",
                          "(int)-d",
                          "f == 0.1",
                          "f == 0.1f",
                          "u / d * 10",
                          "1e3 + .5",
                          "yes + yes",
                          "hue",
                          "hue - green",
                          "red - 1 < 0",
                          "(enum colour)5 == green",
                          "p->next->value",
                          "(*p).value",
                          "p->next == &last",
                          "last.next == NULL",
                          "last.next && last.next->value",
                          "!p || p->value",
                          "((node_t*)p)->value",
                          "((struct node*)p)[0].value",
                          "*(long*)any",
                          "bits.level",
                          "bits.ready - 2 < 0",
                          "bits.tag",
                          "grid[1][2]",
                          "**grid",
                          "*(grid[LAST] + 1)",
                          "LAST * 3",
                          "2[grid[0]]",
                          "&grid[1][1] - &grid[0][0]",
                          "sizeof grid",
                          "sizeof grid[0] / sizeof(int)",
                          "sizeof(node_t)",
                          "sizeof(char*[3])",
                          "names[1][0]",
                          "\"xyz\"[1]",
                          "sizeof \"xyz\"",
                          "strlen(text)",
                          "strcmp(text, \"hi\\n\")",
                          "strncmp(names[0], \"ax\", 1)",
                          "memcmp(text, \"hj\", 2) < 0",
                          "abs(c)",
                          "heap[1]",
                          "(char*)(heap + 2) - (char*)heap",
                          "heap + 1 > heap",
                          "calls",
                          "lengths[6]",
                          "sizeof lengths",
                          "yes ? c : u",
                          "c > 0 ? 1 / 0.0 : big",
                          "u & 3 | 8 ^ 1"};
  for (const std::string& compiler : compilers) {
    CAPTURE(compiler);
    std::string source(declarations);
    for (const std::string& expression : expressions)
      source += fmt::format(R"( printf("%lld\n", (long long)({}));)", expression);
    Workspace here;
    here.build(compiler, source + "}", {"-w"});
    std::istringstream values(here.must({"./program"}));
    std::string dialogue = "> break 19\n> run\n";
    for (std::string value; const std::string& expression : expressions) {
      REQUIRE(std::getline(values, value));
      dialogue +=
          fmt::format("> print ((long long)({0})) == {1}\n == {1} = 1\n", expression, value);
    }
    expectDialogue(here, {}, dialogue + R"(
      > locals
      calls = 4
      c = -3 '\xfd'
      f = 0.1
      yes = true
      hue = blue
      first = {value = 9, next = <last>}
      bits = {ready = 1, level = -3, {tag = 65 'A', whole = 321}}
      text = "hi\n"
      lengths = {<uninitialized>,
      66}
      > print names
      "ab", 0x
      "cd"}
      > print grid
      {{1, 2, 3}, {4, 5, 6}}
      > print *heap@3
      {0, 11, 0}
      > print/x byte
      0xc8
      > whatis &grid[0]
      type = int(*)[3]
      > print heap[3]
      error: with the current input, that reads out of bounds
      > print last.next->value
      error: with the current input, that reads through a null pointer
      > print u / red
      error: with the current input, that divides by zero
      > print first + 1
      error: a value of type `node_t` is no number or pointer
      > print first.valeu
      error: `node_t` has no member `valeu`
      > print text == "hi"
      error: that would compare addresses
      > print (struct nothing*)p
      error: the program has no type `struct nothing`
      > print lenghts
      error: there is no `lenghts` here; did you mean `lengths`?
    )");
  }
}

TEST_CASE("an expression over input is asked for every input, not only the current one") {
  Workspace here;
  here.build("clang-19", R"(#include <unistd.h>
    int main(void) {
      struct { unsigned char pick; signed char delta; short count; float share; char word[4]; } in;
      int small[3] = {10, 20, 30}, large[2] = {70, 80}, *tables[2] = {small, large};
      if (read(0, &in, sizeof in) != sizeof in) return 0;
      int sum = in.delta * 2 + 1;
      return sum;
    })");
  expectDialogue(here, {"--stdin", "12"}, R"(
    > break 7
    > run
    > print sum
    sum = 1
    formula: (int8_t)stdin[1] * 2 + 1
    range:   -255 to 255
    > print in.count
    formula: *(int16_t*)&stdin[2]
    range:   -32768 to 32767
    > print in.share
    formula: *(float*)&stdin[4]
    range:   -INFINITY to INFINITY, or NAN
    > print small[in.pick]
    range:   10 to 30, for the inputs that give it a value
    > solve small[in.pick] == 0
    No:
    > solve in.pick > 2 || small[in.pick] == 0
    Yes:
    > print tables[in.pick & 1][1]
    range:   20 to 80
    > solve tables[in.pick & 1][0] == 70
    Yes:
    > solve sum % 2 == 0
    No:
    > assume strcmp(in.word, "ok") == 0 && *(int16_t*)&stdin[2] == -2 && in.share * 2 == 3
    > print in
    count = -2, share = 1.5, word = "ok
    > print in.count
    range:   only -2
  )");
}

} // namespace
} // namespace breakpath::testing
