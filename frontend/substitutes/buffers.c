// The kinds of std::streambuf that are followed: on top of stdio, on a file, and in a string. One on
// a file reads and writes the descriptor of a FILE, and here it goes through that FILE.
enum { Appends = 1, AtEnd = 2, In = 8, Out = 16 };
// Delimiters that are no single character.
enum { AnySpace = 256, NoSpace = 257 };

typedef struct {
  char* begin;
  char* next;
  char* end;
} Area;

typedef struct {
  void** vtable;
  Area get;
  Area put;
  void* locale;
  union {
    File* file;
    int mode;
  };
  String string;
} Buffer;

extern void* stdioVtable[] __asm__("_ZTVN9__gnu_cxx18stdio_sync_filebufIcSt11char_traitsIcEEE");
extern void*
    stringBufferVtable[] __asm__("_ZTVNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE");

extern void* fileBufferVtable[] __asm__("_ZTVSt13basic_filebufIcSt11char_traitsIcEE");

enum { Reads, ReadsAtOnce, Seeks, Writes, Discards };
int __breakpath_follows(File* file, int need);
size_t __breakpath_span_in_file(File* file, size_t limit, int delimiter);
void __breakpath_copy_ahead(File* file, char* to, size_t count);
int getc(File* file);
int ungetc(int character, File* file);
int feof(File* file);
size_t fread(void* data, size_t size, size_t count, File* file);
size_t fwrite(const void* data, size_t size, size_t count, File* file);
int __breakpath_peek(File* file);
// Both stop before the delimiter. The first stores nothing if `to` is null.
size_t __breakpath_read_until(File* file, char* to, size_t limit, int delimiter);
size_t __breakpath_span_until(const char* text, size_t length, int delimiter);

static int isOnStdio(const Buffer* buffer) { return buffer->vtable == stdioVtable + 2; }

static int isInString(const Buffer* buffer) { return buffer->vtable == stringBufferVtable + 2; }

static int isKnownBuffer(const Buffer* buffer) {
  return isOnStdio(buffer) || isInString(buffer) || buffer->vtable == fileBufferVtable + 2;
}

// In a std::filebuf it comes after a mutex, and is null unless that is open.
static File* fileOf(const Buffer* buffer) { return isOnStdio(buffer) ? buffer->file : ((File**)buffer)[13]; }

static int isReadable(const Buffer* buffer) {
  if (isInString(buffer)) return buffer->mode & In;
  return isKnownBuffer(buffer) && __breakpath_follows(fileOf(buffer), isOnStdio(buffer) ? Reads : ReadsAtOnce);
}

static int isWritable(const Buffer* buffer) {
  return isInString(buffer) ? buffer->mode & Out : __breakpath_follows(fileOf(buffer), Writes);
}

// What was written can be read, but the end of the get area follows only when it is reached.
static char* endOfText(const Buffer* buffer) {
  const int isWritten =
      buffer->put.next && (!buffer->get.end || buffer->put.next > buffer->get.end);
  return isWritten ? buffer->put.next : buffer->get.end;
}

static void skipBytes(Buffer* buffer, size_t count) {
  buffer->get.next += count;
  if (buffer->put.next && buffer->get.next >= buffer->get.end) buffer->get.end = endOfText(buffer);
}

static size_t spanUntil(Buffer* buffer, size_t limit, int delimiter) {
  if (!isInString(buffer)) return __breakpath_span_in_file(fileOf(buffer), limit, delimiter);
  size_t left = endOfText(buffer) - buffer->get.next;
  if (limit < left) left = limit;
  return __breakpath_span_until(buffer->get.next, left, delimiter);
}

static int peekAt(Buffer* buffer) {
  if (!isInString(buffer)) return __breakpath_peek(fileOf(buffer));
  skipBytes(buffer, 0);
  return buffer->get.next == buffer->get.end ? EOF : (unsigned char)*buffer->get.next;
}

static int take(Buffer* buffer) {
  if (!isInString(buffer)) return getc(fileOf(buffer));
  const int next = peekAt(buffer);
  if (next != EOF) ++buffer->get.next;
  return next;
}

// After a look at the next character.
static int isAtEnd(Buffer* buffer) {
  return !isInString(buffer) ? feof(fileOf(buffer)) != 0 : buffer->get.next == buffer->get.end;
}

static void skipSpace(Buffer* buffer) {
  if (!isInString(buffer))
    __breakpath_read_until(fileOf(buffer), NULL, -1, NoSpace);
  else
    skipBytes(buffer, spanUntil(buffer, -1, NoSpace));
}

static size_t readUntil(Buffer* buffer, char* to, size_t limit, int delimiter) {
  if (!isInString(buffer)) return __breakpath_read_until(fileOf(buffer), to, limit, delimiter);
  const size_t count = spanUntil(buffer, limit, delimiter);
  if (to) memcpy(to, buffer->get.next, count);
  skipBytes(buffer, count);
  return count;
}

// Lays the areas over the string.
static void placeAreas(Buffer* buffer, size_t read, size_t written) {
  char* text = buffer->string.data;
  char* end = text + buffer->string.length;
  if (buffer->mode & In) buffer->get = (Area){text, text + read, end};
  if (!(buffer->mode & Out)) return;
  buffer->put = (Area){text, text + written, text + capacityOf(&buffer->string)};
  if (!(buffer->mode & In)) buffer->get = (Area){end, end, end};
}

// For one more character.
static void makeRoom(Buffer* buffer) {
  String* string = &buffer->string;
  const size_t capacity = capacityOf(string);
  if (!buffer->put.begin) {
    buffer->put = (Area){string->data, string->data, string->data + capacity};
    if (buffer->mode & In) buffer->get = (Area){string->data, string->data, string->data + 1};
    return;
  }
  const size_t read = buffer->get.next - buffer->get.begin;
  moveString(string, capacity > 256 ? 2 * capacity : 512, capacity);
  string->length = capacity + 1;
  string->data[capacity + 1] = 0;
  placeAreas(buffer, read, capacity);
}

static void putBytes(Buffer* buffer, const char* text, size_t length) {
  if (!isInString(buffer)) {
    fwrite(text, 1, length, fileOf(buffer));
    return;
  }
  for (size_t room; length > (room = buffer->put.end - buffer->put.next);
       length -= room, text += room) {
    memcpy(buffer->put.next, text, room);
    makeRoom(buffer);
  }
  memcpy(buffer->put.next, text, length);
  buffer->put.next += length;
}
