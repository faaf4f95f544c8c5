// What all substitutes share. They include no header, so that they parse in no time.
typedef unsigned long size_t;
typedef struct File File;
#define NULL ((void*)0)
#define EOF (-1)

// Declares the function under its symbol, and goes on to define it.
#define SUBSTITUTE(symbol, declaration)                                                            \
  declaration __asm__(symbol);                                                                     \
  declaration
// For one that only a vtable leads to, so that no source asks for it.
#define VIRTUAL(symbol, declaration) __attribute__((used)) SUBSTITUTE(symbol, declaration)

void* memcpy(void* to, const void* from, size_t size);
size_t strlen(const char* text);
void free(void* block);
void* operatorNew(size_t size) __asm__("_Znwm");
void operatorDelete(void* block) __asm__("_ZdlPv");

// std::string. Up to 15 characters lie in the object itself.
typedef struct {
  char* data;
  size_t length;
  union {
    char local[16];
    size_t capacity;
  };
} String;

static size_t capacityOf(const String* string) {
  return string->data == string->local ? sizeof string->local - 1 : string->capacity;
}

// Keeps the first `kept` characters.
static void moveString(String* string, size_t capacity, size_t kept) {
  char* moved = operatorNew(capacity + 1);
  memcpy(moved, string->data, kept);
  if (string->data != string->local) operatorDelete(string->data);
  string->data = moved;
  string->capacity = capacity;
}

// A string at least doubles when it grows.
static void makeRoomFor(String* string, size_t length) {
  const size_t capacity = capacityOf(string);
  if (length > capacity) moveString(string, length > 2 * capacity ? length : 2 * capacity, 0);
}

static void assign(String* string, const char* text, size_t length) {
  makeRoomFor(string, length);
  memcpy(string->data, text, length);
  string->data[length] = 0;
  string->length = length;
}
