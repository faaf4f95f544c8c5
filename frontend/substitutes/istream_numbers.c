// Numbers from streams. `kind` has the base in its second byte.
// Both models give the stream's new state, or -1 if they cannot tell.
enum { Unsigned, Signed, Float };

int __breakpath_read_number(File* file, void* to, size_t size, int kind);
int __breakpath_parse_number(const char* text, size_t length, void* to, size_t size, int kind,
                             size_t* taken);

static int readNumber(Buffer* buffer, void* to, size_t size, int kind) {
  if (!isInString(buffer)) return __breakpath_read_number(fileOf(buffer), to, size, kind);
  size_t taken;
  const int state = __breakpath_parse_number(buffer->get.next, endOfText(buffer) - buffer->get.next,
                                             to, size, kind, &taken);
  if (state != -1) skipBytes(buffer, taken);
  return state;
}

// Zero for one that only the process reads.
static int baseOf(const Ios* ios, int kind) {
  const int base = ios->flags & (Decimal | Hexadecimal | Octal);
  return kind == Float || base == Decimal ? 10 : base == Hexadecimal ? 16 : base == Octal ? 8 : 0;
}

// A float goes through a string with a header, which has room for 32 characters at first. The model
// says in its second byte how often that doubles.
static void collectFloat(int doublings) {
  void* text = operatorNew(32 + 25);
  for (size_t room = 64; doublings > 0; --doublings, room *= 2) {
    void* larger = operatorNew(room + 25);
    operatorDelete(text);
    text = larger;
  }
  operatorDelete(text);
}

#define EXTRACTOR(name, symbol, type, kind)                                                        \
  SUBSTITUTE(symbol, Stream* name(Stream* stream, type* to)) {                                     \
    BEGIN_INPUT;                                                                                   \
    const int base = baseOf(ios, kind);                                                            \
    if (base == 0 || !(ios->flags & SkipsSpace)) __breakpath_native();                             \
    if (!isReady(ios, kind == Float)) return stream;                                               \
    const int state = readNumber(buffer, to, sizeof(type), base << 8 | kind);                      \
    if (state == -1) __breakpath_native();                                                         \
    if (kind == Float) collectFloat(state >> 8);                                            \
    ios->state = state & 0xff;                                                                            \
    return stream;                                                                                 \
  }

EXTRACTOR(getShort, "_ZNSirsERs", short, Signed)
EXTRACTOR(getInt, "_ZNSirsERi", int, Signed)
EXTRACTOR(getUnsignedShort, "_ZNSi10_M_extractItEERSiRT_", unsigned short, Unsigned)
EXTRACTOR(getUnsigned, "_ZNSi10_M_extractIjEERSiRT_", unsigned, Unsigned)
EXTRACTOR(getLong, "_ZNSi10_M_extractIlEERSiRT_", long, Signed)
EXTRACTOR(getLongLong, "_ZNSi10_M_extractIxEERSiRT_", long, Signed)
EXTRACTOR(getUnsignedLong, "_ZNSi10_M_extractImEERSiRT_", size_t, Unsigned)
EXTRACTOR(getUnsignedLongLong, "_ZNSi10_M_extractIyEERSiRT_", size_t, Unsigned)
EXTRACTOR(getFloat, "_ZNSi10_M_extractIfEERSiRT_", float, Float)
EXTRACTOR(getLongDouble, "_ZNSi10_M_extractIeEERSiRT_", long double, Float)
EXTRACTOR(getDouble, "_ZNSi10_M_extractIdEERSiRT_", double, Float)
