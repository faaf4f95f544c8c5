// Structs by value, unions, compound literals and bit-fields carry input.
// run: --stdin 3
// expect: complete
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

struct small { char tag; int value; };
struct mixed { double weight; long count; };
struct large { int cells[10]; const char* text; };
union word { unsigned whole; unsigned char bytes[4]; struct { unsigned low : 4, middle : 9; int high : 5; }; };
struct __attribute__((packed)) header { char kind; int length; unsigned long long wide : 40; _Bool flag : 1; };

static struct small makeSmall(int value) { return (struct small){'s', value}; }
static struct mixed makeMixed(long count) { struct mixed m = {1.5, count}; return m; }
static struct large makeLarge(int at, int value) {
  struct large made = {.text = "abc"};
  made.cells[at] = value;
  return made;
}
static int spoil(struct large copy, int at) {
  copy.cells[1] = 99;
  return copy.text[at]; // BUG: out-of-bounds-read
}
static struct small swap(struct small s) { return (struct small){s.value, s.tag}; }

int main(void) {
  int choice = getchar(), a = getchar(), b = getchar();
  switch (choice) {
  case 0: assert(makeSmall(a).value + makeMixed(b).count != 400); break; // BUG: assertion
  case 1: {
    struct large first = makeLarge(a % 10, b), second;
    second = first;
    spoil(second, a % 5);
    assert(second.cells[1] != 99 || a % 10 == 1);
    assert(second.cells[7] != 77); // BUG: assertion
    break;
  }
  case 2: {
    union word w = {0};
    w.bytes[1] = a;
    w.low = b;
    assert(w.high >= 0);
    w.high = b;
    assert(w.high != -3 || w.middle != 0x110); // BUG: assertion
    break;
  }
  case 3: return (int[]){1, 2, a}[b & 3]; // BUG: out-of-bounds-read
  case 4: {
    struct header h;
    h.length = a << 20;
    h.wide = (unsigned long long)b << 33;
    h.flag = a;
    h.wide++;
    assert(h.flag == (a != 0));
    assert(h.wide != 0x600000001 || h.length != 1 << 20); // BUG: assertion
    break;
  }
  case 5: {
    struct small s = {1, a};
    s = swap(s);
    s = b ? s : swap(s);
    return 10 / (s.tag - 5); // BUG: division-by-zero
  }
  case 6: {
    div_t d = div(17, 5);
    ldiv_t e = ldiv(170, 50);
    assert(d.quot + d.rem + e.rem != a); // BUG: assertion
    break;
  }
  case 7: return makeLarge(2, a).cells[b % 10] == 3;
  }
}
