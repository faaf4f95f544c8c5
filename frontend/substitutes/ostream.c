// Output to streams. What the program cannot see again is not formatted.
int snprintf(char* to, size_t size, const char* format, ...);
int fflush(File* file);
int __breakpath_can_print(long double value);
void __breakpath_write_unknown(File* file);

#define BEGIN_OUTPUT \
  Ios* ios = iosOf(stream); \
  if (!isKnown(ios) || ios->state != 0 || !isWritable(ios->buffer)) __breakpath_native()

static int isDiscarded(const Ios* ios) {
  return isOnStdio(ios->buffer) && __breakpath_follows(ios->buffer->file, Discards);
}

static void putFill(Ios* ios, long count) {
  const char fill = ios->hasFill ? ios->fill : ' ';
  for (; count > 0; --count) putBytes(ios->buffer, &fill, 1);
}

// With `PadsInside`, the padding comes after the first `prefix` characters.
static void putPadded(Ios* ios, const char* text, long length, long prefix) {
  const int side = ios->flags & (AlignsLeft | AlignsRight | PadsInside);
  if (ios->width <= 0 || isDiscarded(ios)) return putBytes(ios->buffer, text, length);
  // Padded text mostly has one length, and all that follows it is simpler for knowing that.
  const long padding = length < ios->width ? __breakpath_settled(ios->width - length) : 0;
  length = padding > 0 ? ios->width - padding : __breakpath_settled(length);
  const long before = side == AlignsLeft ? length : side == PadsInside ? prefix : 0;
  putBytes(ios->buffer, text, before);
  putFill(ios, padding);
  putBytes(ios->buffer, text + before, length - before);
}

static void putNumber(Ios* ios, const char* text, long length) {
  long prefix = 0;
  if (ios->width > 0 && (ios->flags & PadsInside))
    prefix = text[0] == '-' || text[0] == '+' ? 1 : text[0] == '0' && (text[1] | 0x20) == 'x' ? 2 : 0;
  putPadded(ios, text, length, prefix);
}

// `mask` has the bits of its type, and is zero if that has no sign.
static void putInteger(Ios* ios, long value, size_t mask) {
  const int base = ios->flags & (Decimal | Hexadecimal | Octal);
  const char* format = !mask ? "%lu" : ios->flags & ShowsPlus ? "%+ld" : mask == -1 ? "%ld" : "%d";
  if (base == Octal || base == Hexadecimal) {
    const int conversion = base == Octal ? 0 : ios->flags & UpperCase ? 1 : 2;
    if (ios->flags & ShowsBase)
      format = conversion == 0 ? "%#lo" : conversion == 1 ? "%#lX" : "%#lx";
    else
      format = conversion == 0 ? "%lo" : conversion == 1 ? "%lX" : "%lx";
    if (mask) value &= mask;
  }
  char text[32];
  putNumber(ios, text, snprintf(text, sizeof text, format, value));
}

#define INSERTER(name, symbol, type, mask) \
  SUBSTITUTE(symbol, Stream* name(Stream* stream, type value)) { \
    BEGIN_OUTPUT; \
    if (!isDiscarded(ios)) putInteger(ios, value, mask); \
    ios->width = 0; \
    return stream; \
  }

INSERTER(putShort, "_ZNSolsEs", short, 0xffff)
INSERTER(putInt, "_ZNSolsEi", int, 0xffffffff)
INSERTER(putLong, "_ZNSo9_M_insertIlEERSoT_", long, -1)
INSERTER(putUnsignedLong, "_ZNSo9_M_insertImEERSoT_", unsigned long, 0)
INSERTER(putLongLong, "_ZNSo9_M_insertIxEERSoT_", long, -1)
INSERTER(putUnsignedLongLong, "_ZNSo9_M_insertIyEERSoT_", unsigned long, 0)

SUBSTITUTE("_ZNSo9_M_insertIbEERSoT_", Stream* putBool(Stream* stream, _Bool value)) {
  BEGIN_OUTPUT;
  if (!isDiscarded(ios) && (ios->flags & BoolAlpha))
    putPadded(ios, value ? "true" : "false", 5 - value, 0);
  else if (!isDiscarded(ios))
    putInteger(ios, value, -1);
  ios->width = 0;
  return stream;
}

SUBSTITUTE("_ZNSo9_M_insertIPKvEERSoT_", Stream* putPointer(Stream* stream, void* value)) {
  BEGIN_OUTPUT;
  if (!isDiscarded(ios)) __breakpath_native();
  ios->width = 0;
  return stream;
}

enum { LongestFloat = 400 };

static int canFormat(const Ios* ios, long double value) {
  return __breakpath_can_print(value) && ios->precision < 64 && value < 1e300 && value > -1e300 &&
         (ios->flags & (Fixed | Scientific)) != (Fixed | Scientific);
}

static void putFloat(Ios* ios, long double value) {
  char format[8] = "%", *end = format + 1, text[LongestFloat];
  if (ios->flags & ShowsPlus) *end++ = '+';
  if (ios->flags & ShowsPoint) *end++ = '#';
  memcpy(end, ".*L", 3);
  end[3] = ios->flags & Fixed ? 'f' : (ios->flags & Scientific ? 'e' : 'g') - (ios->flags & UpperCase ? 0x20 : 0);
  putNumber(ios, text, snprintf(text, sizeof text, format, ios->precision < 0 ? 6 : (int)ios->precision, value));
}

#define FLOAT_INSERTER(name, symbol, type) \
  SUBSTITUTE(symbol, Stream* name(Stream* stream, type value)) { \
    BEGIN_OUTPUT; \
    if (isDiscarded(ios)) return ios->width = 0, stream; \
    if (canFormat(ios, value)) \
      putFloat(ios, value); \
    else if (!isInString(ios->buffer) && !__breakpath_can_print(value)) \
      __breakpath_write_unknown(fileOf(ios->buffer)); \
    else \
      __breakpath_native(); \
    ios->width = 0; \
    return stream; \
  }

FLOAT_INSERTER(putDouble, "_ZNSo9_M_insertIdEERSoT_", double)
FLOAT_INSERTER(putLongDouble, "_ZNSo9_M_insertIeEERSoT_", long double)

SUBSTITUTE("_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
           Stream* putText(Stream* stream, const char* text, long length)) {
  BEGIN_OUTPUT;
  putPadded(ios, text, length, 0);
  ios->width = 0;
  return stream;
}

SUBSTITUTE("_ZNSo5writeEPKcl", Stream* putBlock(Stream* stream, const char* text, long length)) {
  BEGIN_OUTPUT;
  putBytes(ios->buffer, text, length);
  return stream;
}

SUBSTITUTE("_ZNSo3putEc", Stream* putCharacter(Stream* stream, char character)) {
  BEGIN_OUTPUT;
  putBytes(ios->buffer, &character, 1);
  return stream;
}

SUBSTITUTE("_ZNSo5flushEv", Stream* flushStream(Stream* stream)) {
  BEGIN_OUTPUT;
  if (!isInString(ios->buffer)) fflush(fileOf(ios->buffer));
  return stream;
}

SUBSTITUTE("_ZNSolsEPSt15basic_streambufIcSt11char_traitsIcEE",
           Stream* putAll(Stream* stream, Buffer* from)) {
  BEGIN_OUTPUT;
  if (!from || !isReadable(from)) __breakpath_native();
  if (peekAt(from) == EOF) ios->state = Failed;
  for (int next; (next = take(from)) != EOF;) {
    const char character = next;
    putBytes(ios->buffer, &character, 1);
  }
  return stream;
}
