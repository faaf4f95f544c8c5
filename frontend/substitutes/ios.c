// What all streams have. The standard ones lie on top of stdio, which has models. A call on a
// stream that is not those, a file stream or a string stream is left to the process, before anything has
// changed.
enum { Bad = 1, Ended = 2, Failed = 4 };
enum {
  BoolAlpha = 1, Decimal = 2, Fixed = 4, Hexadecimal = 8, PadsInside = 0x10, AlignsLeft = 0x20, Octal = 0x40, AlignsRight = 0x80,
  Scientific = 0x100, ShowsBase = 0x200, ShowsPoint = 0x400, ShowsPlus = 0x800, SkipsSpace = 0x1000, UpperCase = 0x4000,
};

// std::basic_ios<char>, the virtual base of a stream.
typedef struct {
  void** vtable;
  long precision;
  long width;
  int flags;
  int throwsAt;
  int state;
  char unused[180];
  void* tied;
  char fill;
  _Bool hasFill;
  Buffer* buffer;
} Ios;

typedef struct {
  long* vtable;
  // Of an input stream: what `gcount` says.
  long count;
} Stream;

void __breakpath_native(void);

static Ios* iosOf(Stream* stream) { return (Ios*)((char*)stream - -stream->vtable[-3]); }

static int isKnown(const Ios* ios) {
  return ios->throwsAt == 0 && ios->buffer && isKnownBuffer(ios->buffer);
}

SUBSTITUTE("_ZNSt8ios_base15sync_with_stdioEb", _Bool syncWithStdio(_Bool wanted)) { return 1; }

SUBSTITUTE("_ZNKSt9basic_iosIcSt11char_traitsIcEE5widenEc", char widen(Ios* ios, char narrow)) {
  return narrow;
}

SUBSTITUTE("_ZNSt9basic_iosIcSt11char_traitsIcEE5clearESt12_Ios_Iostate",
           void setState(Ios* ios, int state)) {
  if (ios->throwsAt != 0 || !ios->buffer) __breakpath_native();
  ios->state = state;
}
