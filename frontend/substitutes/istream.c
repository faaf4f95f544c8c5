// Input from std::cin, files and string streams, a character at a time or up to a delimiter.
#define LONGEST 0x7fffffffffffffff

#define BEGIN_INPUT                                                                                \
  Ios* ios = iosOf(stream);                                                                        \
  Buffer* buffer = ios->buffer;                                                                    \
  if (!isKnown(ios) || (!isReadable(buffer) && ios->state == 0)) __breakpath_native()

// Without a branch, so that paths part only where the program looks at the state.
static void addState(Ios* ios, int hasEnded, int hasFailed) {
  ios->state |= (hasEnded != 0) * Ended | (hasFailed != 0) * Failed;
}

// What the sentry of a stream does.
static int isReady(Ios* ios, int isFormatted) {
  if (ios->state != 0) return addState(ios, 0, 1), 0;
  if (!isFormatted || !(ios->flags & SkipsSpace)) return 1;
  skipSpace(ios->buffer);
  if (peekAt(ios->buffer) == EOF) return addState(ios, 1, 1), 0;
  return 1;
}

// From stdio, the string grows as if it got one character at a time. Paths part only where it must.
static void readString(Buffer* buffer, String* string, size_t limit, int delimiter) {
  if (isInString(buffer)) {
    assign(string, buffer->get.next, spanUntil(buffer, limit, delimiter));
    return skipBytes(buffer, string->length);
  }
  if (isOnStdio(buffer)) {
    size_t capacity;
    while ((capacity = capacityOf(string)) < limit &&
           spanUntil(buffer, capacity + 1, delimiter) > capacity) {
      __breakpath_copy_ahead(fileOf(buffer), string->data, capacity);
      moveString(string, 2 * capacity, capacity);
    }
    if (capacity < limit) limit = capacity;
  } else {
    makeRoomFor(string, spanUntil(buffer, limit, delimiter));
  }
  string->length = readUntil(buffer, string->data, limit, delimiter);
  string->data[string->length] = 0;
}

SUBSTITUTE("_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_"
           "stringIS4_S5_T1_EE",
           Stream* getWord(Stream* stream, String* string)) {
  BEGIN_INPUT;
  if (!isReady(ios, 1)) return stream;
  const size_t limit = ios->width > 0 ? ios->width : LONGEST;
  readString(buffer, string, limit, AnySpace);
  // The sentry has seen a first character. The solver would be slow to see that.
  if (ios->flags & SkipsSpace) string->length += string->length == 0;
  addState(ios, isAtEnd(buffer) & (string->length < limit), string->length == 0);
  ios->width = 0;
  return stream;
}

SUBSTITUTE("_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_"
           "stringIS4_S5_T1_EES4_",
           Stream* getLine(Stream* stream, String* string, unsigned char delimiter)) {
  BEGIN_INPUT;
  if (!isReady(ios, 0)) return stream;
  readString(buffer, string, LONGEST, delimiter);
  const int hasEnded = take(buffer) == EOF;
  addState(ios, hasEnded, hasEnded & (string->length == 0));
  return stream;
}

SUBSTITUTE("_ZSt17__istream_extractRSiPcl", void getWordInto(Stream* stream, char* to, long size)) {
  BEGIN_INPUT;
  if (!isReady(ios, 1)) return;
  const long limit = (ios->width > 0 && ios->width < size ? ios->width : size) - 1;
  const long count = readUntil(buffer, to, limit, AnySpace);
  to[count] = 0;
  addState(ios, isAtEnd(buffer) & (count < limit), count == 0);
  ios->width = 0;
}

SUBSTITUTE("_ZNSi7getlineEPclc",
           Stream* getLineInto(Stream* stream, char* to, long size, unsigned char delimiter)) {
  BEGIN_INPUT;
  long count = 0;
  int isDelimited = 0;
  if (isReady(ios, 0)) {
    count = readUntil(buffer, to, size > 0 ? size - 1 : 0, delimiter);
    const int next = peekAt(buffer);
    if (next == delimiter) isDelimited = take(buffer) != EOF;
    addState(ios, next == EOF, (next != EOF) & !isDelimited);
  }
  if (size > 0) to[count] = 0;
  stream->count = count + isDelimited;
  addState(ios, 0, stream->count == 0);
  return stream;
}

SUBSTITUTE("_ZNSi3getEPclc",
           Stream* getUntil(Stream* stream, char* to, long size, unsigned char delimiter)) {
  BEGIN_INPUT;
  stream->count = 0;
  if (isReady(ios, 0)) {
    stream->count = readUntil(buffer, to, size > 0 ? size - 1 : 0, delimiter);
    addState(ios, isAtEnd(buffer), 0);
  }
  if (size > 0) to[stream->count] = 0;
  addState(ios, 0, stream->count == 0);
  return stream;
}

static int takeCharacter(Ios* ios, int isFormatted) {
  if (!isReady(ios, isFormatted)) return EOF;
  const int character = take(ios->buffer);
  addState(ios, character == EOF, character == EOF);
  return character;
}

SUBSTITUTE("_ZNSi3getEv", int getCharacter(Stream* stream)) {
  BEGIN_INPUT;
  const int character = takeCharacter(ios, 0);
  stream->count = character != EOF;
  return character;
}

SUBSTITUTE("_ZNSi3getERc", Stream* getCharacterInto(Stream* stream, char* to)) {
  BEGIN_INPUT;
  const int character = takeCharacter(ios, 0);
  if (character != EOF) *to = character;
  stream->count = character != EOF;
  return stream;
}

SUBSTITUTE("_ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_RS3_",
           Stream* getVisible(Stream* stream, char* to)) {
  BEGIN_INPUT;
  const int character = takeCharacter(ios, 1);
  if (character != EOF) *to = character;
  return stream;
}

SUBSTITUTE("_ZNSi4peekEv", int peekCharacter(Stream* stream)) {
  BEGIN_INPUT;
  stream->count = 0;
  if (!isReady(ios, 0)) return EOF;
  const int character = peekAt(buffer);
  addState(ios, character == EOF, 0);
  return character;
}

SUBSTITUTE("_ZNSi7putbackEc", Stream* putBack(Stream* stream, unsigned char character)) {
  BEGIN_INPUT;
  if (isInString(buffer) ? buffer->get.next == buffer->get.begin || (unsigned char)buffer->get.next[-1] != character
                         : !isReadable(buffer))
    __breakpath_native();
  stream->count = 0;
  ios->state &= ~Ended;
  if (!isReady(ios, 0)) return stream;
  if (isInString(buffer))
    --buffer->get.next;
  else
    ungetc(character, fileOf(buffer));
  return stream;
}

SUBSTITUTE("_ZNSi5ungetEv", Stream* stepBack(Stream* stream)) {
  BEGIN_INPUT;
  if (!isInString(buffer) || buffer->get.next == buffer->get.begin) __breakpath_native();
  stream->count = 0;
  ios->state &= ~Ended;
  if (isReady(ios, 0)) --buffer->get.next;
  return stream;
}

int fseek(File* file, long offset, int whence);
long ftell(File* file);

typedef struct {
  long offset;
  long state;
} Position;

static int canSeek(const Ios* ios) {
  return isKnown(ios) && !isInString(ios->buffer) && !isOnStdio(ios->buffer) && __breakpath_follows(fileOf(ios->buffer), Seeks);
}

SUBSTITUTE("_ZNSi5seekgElSt12_Ios_Seekdir", Stream* seekBy(Stream* stream, long offset, int whence)) {
  Ios* ios = iosOf(stream);
  if (!canSeek(ios)) __breakpath_native();
  ios->state &= ~Ended;
  if (isReady(ios, 0)) addState(ios, 0, fseek(fileOf(ios->buffer), offset, whence));
  return stream;
}

SUBSTITUTE("_ZNSi5seekgESt4fposI11__mbstate_tE", Stream* seekTo(Stream* stream, Position position)) {
  if (!canSeek(iosOf(stream))) __breakpath_native();
  return seekBy(stream, position.offset, 0);
}

SUBSTITUTE("_ZNSi5tellgEv", Position tell(Stream* stream)) {
  Ios* ios = iosOf(stream);
  if (!canSeek(ios)) __breakpath_native();
  return (Position){isReady(ios, 0) ? ftell(fileOf(ios->buffer)) : -1};
}

static long takeBlock(Buffer* buffer, char* to, long size) {
  return isInString(buffer) ? readUntil(buffer, to, size, EOF) : fread(to, 1, size, fileOf(buffer));
}

SUBSTITUTE("_ZNSi4readEPcl", Stream* getBlock(Stream* stream, char* to, long size)) {
  BEGIN_INPUT;
  stream->count = 0;
  if (!isReady(ios, 0)) return stream;
  stream->count =
      takeBlock(buffer, to, size);
  addState(ios, stream->count != size, stream->count != size);
  return stream;
}

SUBSTITUTE("_ZNSi6ignoreEv", Stream* ignoreOne(Stream* stream)) {
  BEGIN_INPUT;
  stream->count = 0;
  if (!isReady(ios, 0)) return stream;
  stream->count = take(buffer) != EOF;
  addState(ios, stream->count == 0, 0);
  return stream;
}

static Stream* skipUntil(Stream* stream, long limit, int delimiter) {
  Ios* ios = iosOf(stream);
  Buffer* buffer = ios->buffer;
  stream->count = 0;
  if (!isReady(ios, 0) || limit <= 0) return stream;
  stream->count = readUntil(buffer, NULL, limit, delimiter);
  if (stream->count == limit) return stream;
  const int hasEnded = take(buffer) == EOF;
  stream->count += !hasEnded;
  addState(ios, hasEnded, 0);
  return stream;
}

SUBSTITUTE("_ZNSi6ignoreEl", Stream* ignoreSome(Stream* stream, long limit)) {
  BEGIN_INPUT;
  return limit == 1 ? ignoreOne(stream) : skipUntil(stream, limit, EOF);
}

SUBSTITUTE("_ZNSi6ignoreEli", Stream* ignoreUntil(Stream* stream, long limit, int delimiter)) {
  BEGIN_INPUT;
  return delimiter == EOF ? ignoreSome(stream, limit) : skipUntil(stream, limit, delimiter);
}

SUBSTITUTE("_ZSt2wsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_",
           Stream* ignoreSpace(Stream* stream)) {
  BEGIN_INPUT;
  if (!isReady(ios, 0)) return stream;
  skipSpace(buffer);
  addState(ios, peekAt(buffer) == EOF, 0);
  return stream;
}

// What std::istreambuf_iterator calls.
#define STREAM_BUFFER "_ZNSt15basic_streambufIcSt11char_traitsIcEE"

SUBSTITUTE(STREAM_BUFFER "5sgetcEv", int peekAtBuffer(Buffer* buffer)) {
  if (!isReadable(buffer)) __breakpath_native();
  return peekAt(buffer);
}

SUBSTITUTE(STREAM_BUFFER "6sbumpcEv", int takeFromBuffer(Buffer* buffer)) {
  if (!isReadable(buffer)) __breakpath_native();
  return take(buffer);
}

SUBSTITUTE(STREAM_BUFFER "6snextcEv", int stepInBuffer(Buffer* buffer)) {
  if (!isReadable(buffer)) __breakpath_native();
  return take(buffer) == EOF ? EOF : peekAt(buffer);
}

SUBSTITUTE(STREAM_BUFFER "5sgetnEPcl", long takeBlockFromBuffer(Buffer* buffer, char* to, long size)) {
  if (!isReadable(buffer)) __breakpath_native();
  return takeBlock(buffer, to, size);
}
