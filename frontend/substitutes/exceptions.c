// The end of a handler, and the classes of <stdexcept>.
void* __breakpath_leave_handler(void (**destructor)(void*));

void __cxa_end_catch(void) {
  enum { HeaderSize = 128 };
  void (*destructor)(void*);
  char* object = __breakpath_leave_handler(&destructor);
  if (!object) return;
  if (destructor) destructor(object);
  free(object - HeaderSize);
}

// The copies of an exception share its message, which follows this.
typedef struct {
  size_t length;
  size_t capacity;
  int furtherOwners;
} Message;

typedef struct {
  void** vtable;
  char* text;
} Error;

extern struct {
  Message header;
  char text[8];
} emptyMessage __asm__("_ZNSs4_Rep20_S_empty_rep_storageE");

static void makeError(Error* error, void** vtable, const char* text, size_t length) {
  Message* message = &emptyMessage.header;
  if (length > 0) {
    message = operatorNew(sizeof(Message) + length + 1);
    message->length = message->capacity = length;
    message->furtherOwners = 0;
    memcpy(message + 1, text, length);
    ((char*)(message + 1))[length] = 0;
  }
  error->vtable = vtable + 2;
  error->text = (char*)(message + 1);
}

static void copyError(Error* error, void** vtable, const Error* from) {
  Message* message = (Message*)from->text - 1;
  if (message != &emptyMessage.header) ++message->furtherOwners;
  error->vtable = vtable + 2;
  error->text = from->text;
}

static void destroyError(Error* error) {
  Message* message = (Message*)error->text - 1;
  if (message != &emptyMessage.header && message->furtherOwners-- <= 0) operatorDelete(message);
}

// Variant 1 is for a whole object, and 2 for a base.
#define ERROR_VARIANT(name, symbol, variant)                                                       \
  SUBSTITUTE("_ZN" symbol "C" #variant "EPKc",                                                     \
             void name##FromText##variant(Error* error, const char* text)) {                       \
    makeError(error, name##Vtable, text, strlen(text));                                            \
  }                                                                                                \
  SUBSTITUTE("_ZN" symbol "C" #variant "ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",  \
             void name##FromString##variant(Error* error, const String* text)) {                   \
    makeError(error, name##Vtable, text->data, text->length);                                      \
  }                                                                                                \
  SUBSTITUTE("_ZN" symbol "C" #variant "ERKS_",                                                    \
             void name##Copy##variant(Error* error, const Error* from)) {                          \
    copyError(error, name##Vtable, from);                                                          \
  }

#define ERROR_CLASS(name, symbol)                                                                  \
  extern void* name##Vtable[5] __asm__("_ZTV" symbol);                                             \
  ERROR_VARIANT(name, symbol, 1)                                                                   \
  ERROR_VARIANT(name, symbol, 2)                                                                   \
  VIRTUAL("_ZN" symbol "D1Ev", void name##Destroy1(Error* error)) { destroyError(error); }         \
  SUBSTITUTE("_ZN" symbol "D2Ev", void name##Destroy2(Error* error)) { destroyError(error); }

ERROR_CLASS(logic, "St11logic_error")
ERROR_CLASS(domain, "St12domain_error")
ERROR_CLASS(invalid, "St16invalid_argument")
ERROR_CLASS(length, "St12length_error")
ERROR_CLASS(outOfRange, "St12out_of_range")
ERROR_CLASS(runtime, "St13runtime_error")
ERROR_CLASS(range, "St11range_error")
ERROR_CLASS(overflow, "St14overflow_error")
ERROR_CLASS(underflow, "St15underflow_error")

VIRTUAL("_ZNKSt11logic_error4whatEv", const char* logicText(const Error* error)) {
  return error->text;
}
VIRTUAL("_ZNKSt13runtime_error4whatEv", const char* runtimeText(const Error* error)) {
  return error->text;
}

// These hold nothing. Their `what` runs natively, as its text lies inside libstdc++.
#define PLAIN_CLASS(name, symbol)                                                                  \
  VIRTUAL("_ZN" symbol "D1Ev", void name##Destroy1(void* object)) {}                               \
  SUBSTITUTE("_ZN" symbol "D2Ev", void name##Destroy2(void* object)) {}

PLAIN_CLASS(exception, "St9exception")
PLAIN_CLASS(badAlloc, "St9bad_alloc")
PLAIN_CLASS(badLength, "St20bad_array_new_length")
PLAIN_CLASS(badCast, "St8bad_cast")
PLAIN_CLASS(badTypeid, "St10bad_typeid")
PLAIN_CLASS(badCall, "St17bad_function_call")
