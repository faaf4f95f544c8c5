// Decimal integers from streams. `fscanf` and `strtol` have models that read one without a fork.
int* __errno_location(void);
long strtol(const char* text, char** end, int base);
size_t strtoul(const char* text, char** end, int base);

// False if there is none. A sign is taken even so.
static int scanInteger(Buffer* buffer, int isSigned, long* value) {
  if (isOnStdio(buffer)) return fscanf(buffer->file, isSigned ? "%ld" : "%lu", value) == 1;
  char* text = buffer->get.next;
  char* end = endOfText(buffer);
  // Only text that was never written to is known to be terminated.
  const int isOpen = buffer->mode & Out;
  char after;
  if (isOpen) memcpy(&after, end, 1), *end = 0;
  char* rest;
  *value = isSigned ? strtol(text, &rest, 10) : strtoul(text, &rest, 10);
  if (isOpen) memcpy(end, &after, 1);
  const size_t count = rest - text;
  skipBytes(buffer, count + ((count == 0) & ((*text == '-') | (*text == '+'))));
  return count != 0;
}

// One that does not fit gives the nearest that does, and no number gives zero. Both fail.
static long readInteger(Ios* ios, long least, size_t greatest) {
  Buffer* buffer = ios->buffer;
  int* error = __errno_location();
  const int errorBefore = *error;
  const int isWide = greatest >= LONGEST;
  if (isWide) *error = 0;
  const size_t isNegative = least == 0 ? peekAt(buffer) == '-' : 0;
  long value = 0;
  int hasFailed = !scanInteger(buffer, least != 0, &value);
  if (isWide) {
    hasFailed |= *error != 0;
  } else if (least == 0) {
    // A minus sign negates what fits.
    const size_t isLarge = (((size_t)value ^ -isNegative) + isNegative) > greatest;
    value |= -isLarge;
    hasFailed |= isLarge;
  } else {
    const long isLow = value < least;
    const long isHigh = value > (long)greatest;
    value = (value & ((isLow | isHigh) - 1)) | (least & -isLow) | (greatest & -isHigh);
    hasFailed |= isLow | isHigh;
  }
  *error = errorBefore;
  addState(ios, isAtEnd(buffer), hasFailed);
  return value;
}

#define EXTRACTOR(name, symbol, type, least, greatest)                                             \
  SUBSTITUTE(symbol, Stream* name(Stream* stream, type* to)) {                                     \
    BEGIN_INPUT;                                                                                   \
    const int wanted = Decimal | SkipsSpace;                                                       \
    if ((ios->flags & (wanted | Hexadecimal | Octal)) != wanted) __breakpath_native();             \
    if (isReady(ios, 1)) *to = readInteger(ios, least, greatest);                                  \
    return stream;                                                                                 \
  }

EXTRACTOR(getShort, "_ZNSirsERs", short, -0x8000, 0x7fff)
EXTRACTOR(getInt, "_ZNSirsERi", int, -0x80000000L, 0x7fffffff)
EXTRACTOR(getUnsignedShort, "_ZNSi10_M_extractItEERSiRT_", unsigned short, 0, 0xffff)
EXTRACTOR(getUnsigned, "_ZNSi10_M_extractIjEERSiRT_", unsigned, 0, 0xffffffff)
EXTRACTOR(getLong, "_ZNSi10_M_extractIlEERSiRT_", long, -LONGEST - 1, LONGEST)
EXTRACTOR(getLongLong, "_ZNSi10_M_extractIxEERSiRT_", long, -LONGEST - 1, LONGEST)
EXTRACTOR(getUnsignedLong, "_ZNSi10_M_extractImEERSiRT_", size_t, 0, -1UL)
EXTRACTOR(getUnsignedLongLong, "_ZNSi10_M_extractIyEERSiRT_", size_t, 0, -1UL)
