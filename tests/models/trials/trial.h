// For programs that call library functions with seeded random arguments.
//
// They record every result in memory. Under --verify the process then runs the same calls on the
// real glibc, and any byte that a model got wrong is a divergence. The input is held to one value
// by a branch, so all calls lie on one path, and yet the models see formulas where data is `known`.
#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) ((array)[below(COUNT(array))])
/// Records a call's result and what it made of errno.
#define TRY(call) (errno = EDOM, record((long)(call)), record(errno))
#define TRY_POINTER(call, base) (errno = EDOM, recordPointer(call, base), record(errno))

enum { ROOM = 48 };

static unsigned char digits[16];
static uint64_t seed = SEED;
static unsigned percentSymbolic;
static long results[1 << 14];
static unsigned resultCount;

static uint64_t anyBits(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return seed ^ seed >> 29;
}
static unsigned below(unsigned limit) { return (anyBits() >> 20) % limit; }

/// The same value, but perhaps as a formula over the input.
static unsigned char knownByte(unsigned char value) {
  if (below(100) >= percentSymbolic) return value;
  const unsigned which = below(sizeof digits);
  return digits[which] ^ (unsigned char)(which ^ value);
}
static uint64_t known(uint64_t value) {
  unsigned char bytes[8];
  for (int i = 0; i < 8; ++i) bytes[i] = knownByte(value >> 8 * i);
  memcpy(&value, bytes, 8);
  return value;
}
static size_t small(unsigned limit) { return knownByte(below(limit)); }

/// Often at the edge of some type.
static uint64_t anyNumber(void) {
  const uint64_t magnitude = below(2) ? anyBits() >> below(64) : (1ul << below(64)) - below(2);
  return below(3) ? magnitude : -magnitude;
}

static void record(long value) { results[resultCount++] = value; }
static void recordPointer(const void* pointer, const void* base) {
  record(pointer ? (const char*)pointer - (const char*)base : -1);
}

/// A copy in a block of its own, perhaps at an offset that depends on input.
static char* knownText(const char* text) {
  char* block = memset(malloc(ROOM), '#', ROOM);
  const unsigned skip = below(3);
  for (size_t i = 0; i == 0 || text[i - 1]; ++i) block[skip + i] = knownByte(text[i]);
  return block + (below(2) ? skip : knownByte(skip));
}
static wchar_t* knownWideText(const char* text) {
  wchar_t* block = memset(malloc(ROOM * sizeof *block), '#', ROOM * sizeof *block);
  const unsigned skip = below(3);
  for (size_t i = 0; i == 0 || text[i - 1]; ++i) block[skip + i] = (signed char)knownByte(text[i]);
  return block + (below(2) ? skip : knownByte(skip));
}

/// Valid until the next call.
static const char* anyText(const char* alphabet, unsigned longest) {
  static char text[ROOM];
  const unsigned length = below(longest + 1), choices = strlen(alphabet);
  for (unsigned i = 0; i < length; ++i) text[i] = alphabet[below(choices)];
  text[length] = 0;
  return text;
}

static void trial(unsigned round);

int main(void) {
  static const unsigned percents[] = {0, 30, 100};
  if (read(0, digits, sizeof digits) != sizeof digits ||
      memcmp(digits, "\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17", sizeof digits) != 0)
    return 0;
  for (unsigned round = 0; round < ROUNDS; ++round) {
    percentSymbolic = PICK(percents);
    // A loop that has not touched input for long would go to the machine.
    record(digits[0]);
    trial(round);
  }
  return 42;
}
