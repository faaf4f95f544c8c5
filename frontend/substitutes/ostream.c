// Output to the standard streams, which the program cannot see again, and to string streams.
int snprintf(char* to, size_t size, const char* format, ...);

#define BEGIN_OUTPUT(isFormatted)                                                                  \
  Ios* ios = iosOf(stream);                                                                        \
  if (!isKnown(ios) || ios->state != 0 || !isPlain(ios, isFormatted)) __breakpath_native()

// Whether what is written needs no padding, or does not matter.
static int isPlain(const Ios* ios, int isFormatted) {
  return isOnStdio(ios->buffer) || ((ios->buffer->mode & Out) && (!isFormatted || ios->width == 0));
}

static int isPlainNumber(const Ios* ios) {
  return (ios->flags & (BoolAlpha | Hexadecimal | Octal | ShowsPlus)) == 0;
}

#define INSERTER(name, symbol, type, format)                                                       \
  SUBSTITUTE(symbol, Stream* name(Stream* stream, type value)) {                                   \
    BEGIN_OUTPUT(1);                                                                               \
    if (!isOnStdio(ios->buffer)) {                                                                 \
      char text[24];                                                                               \
      if (!format[0] || !isPlainNumber(ios)) __breakpath_native();                                 \
      putBytes(ios->buffer, text, snprintf(text, sizeof text, format, value));                     \
    }                                                                                              \
    ios->width = 0;                                                                                \
    return stream;                                                                                 \
  }

INSERTER(putShort, "_ZNSolsEs", short, "%d")
INSERTER(putInt, "_ZNSolsEi", int, "%d")
INSERTER(putBool, "_ZNSo9_M_insertIbEERSoT_", _Bool, "%d")
INSERTER(putLong, "_ZNSo9_M_insertIlEERSoT_", long, "%ld")
INSERTER(putUnsignedLong, "_ZNSo9_M_insertImEERSoT_", unsigned long, "%lu")
INSERTER(putLongLong, "_ZNSo9_M_insertIxEERSoT_", long, "%ld")
INSERTER(putUnsignedLongLong, "_ZNSo9_M_insertIyEERSoT_", unsigned long, "%lu")
INSERTER(putDouble, "_ZNSo9_M_insertIdEERSoT_", double, "")
INSERTER(putLongDouble, "_ZNSo9_M_insertIeEERSoT_", long double, "")
INSERTER(putPointer, "_ZNSo9_M_insertIPKvEERSoT_", void*, "")

SUBSTITUTE("_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
           Stream* putText(Stream* stream, const char* text, long length)) {
  BEGIN_OUTPUT(1);
  putBytes(ios->buffer, text, length);
  ios->width = 0;
  return stream;
}

SUBSTITUTE("_ZNSo5writeEPKcl", Stream* putBlock(Stream* stream, const char* text, long length)) {
  BEGIN_OUTPUT(0);
  putBytes(ios->buffer, text, length);
  return stream;
}

SUBSTITUTE("_ZNSo3putEc", Stream* putCharacter(Stream* stream, char character)) {
  BEGIN_OUTPUT(0);
  putBytes(ios->buffer, &character, 1);
  return stream;
}

SUBSTITUTE("_ZNSo5flushEv", Stream* flushStream(Stream* stream)) {
  BEGIN_OUTPUT(0);
  return stream;
}

SUBSTITUTE("_ZNSolsEPSt15basic_streambufIcSt11char_traitsIcEE",
           Stream* putAll(Stream* stream, Buffer* from)) {
  BEGIN_OUTPUT(0);
  if (!from || !isReadable(from)) __breakpath_native();
  if (peekAt(from) == EOF) ios->state = Failed;
  for (int next; (next = take(from)) != EOF;) {
    const char character = next;
    putBytes(ios->buffer, &character, 1);
  }
  return stream;
}
