// Making and ending string streams. Each is a stream, then a Buffer, then an Ios. What only native
// code uses, such as the locale, is left to the process: copying a struct predicts it loosely.
static void setText(Buffer* buffer) {
  placeAreas(buffer, 0, buffer->mode & (Appends | AtEnd) ? buffer->string.length : 0);
}

// `head` is how many words come before the buffer. The vtable has five for each part of the object.
static void makeStream(void** stream, int head, void** vtable, const String* text, int mode) {
  Buffer* buffer = (Buffer*)(stream + head);
  Ios* ios = (Ios*)(buffer + 1);
  *buffer = (Buffer){};
  *ios = (Ios){};
  stream[0] = vtable + 3;
  if (head > 1) ((Stream*)stream)->count = 0;
  if (head > 2) stream[2] = vtable + 8;
  ios->vtable = vtable + (head > 2 ? 13 : 8);
  ios->precision = 6;
  ios->flags = Decimal | SkipsSpace;
  ios->buffer = buffer;
  buffer->vtable = stringBufferVtable + 2;
  buffer->mode = mode;
  String* string = &buffer->string;
  string->data = string->local;
  if (!text) return;
  if (text->length > capacityOf(string)) moveString(string, text->length, 0);
  assign(string, text->data, text->length);
  setText(buffer);
}

static void destroyBuffer(Buffer* buffer) {
  if (buffer->string.data != buffer->string.local) operatorDelete(buffer->string.data);
}

static void copyText(String* result, const Buffer* buffer) {
  result->data = result->local;
  if (buffer->put.next)
    assign(result, buffer->put.begin, endOfText(buffer) - buffer->put.begin);
  else
    assign(result, buffer->string.data, buffer->string.length);
}

#define CHARACTERS "IcSt11char_traitsIcESaIcEE"
#define A_STRING "RKNS_12basic_stringIcS2_S3_EE"

#define STRING_STREAM(name, symbol, head, usualMode, addedMode)                                    \
  extern void* name##Vtable[] __asm__("_ZTVN" symbol CHARACTERS "E");                              \
  SUBSTITUTE("_ZN" symbol CHARACTERS "C1Ev", void name##Make(void** stream)) {                     \
    makeStream(stream, head, name##Vtable, NULL, usualMode);                                       \
  }                                                                                                \
  SUBSTITUTE("_ZN" symbol CHARACTERS "C1ESt13_Ios_Openmode",                                       \
             void name##Open(void** stream, int mode)) {                                           \
    makeStream(stream, head, name##Vtable, NULL, mode | addedMode);                                \
  }                                                                                                \
  SUBSTITUTE("_ZN" symbol CHARACTERS "C1E" A_STRING "St13_Ios_Openmode",                           \
             void name##From(void** stream, const String* text, int mode)) {                       \
    makeStream(stream, head, name##Vtable, text, mode | addedMode);                                \
  }                                                                                                \
  SUBSTITUTE("_ZN" symbol CHARACTERS "D1Ev", void name##Destroy(void** stream)) {                  \
    destroyBuffer((Buffer*)(stream + head));                                                       \
  }                                                                                                \
  SUBSTITUTE("_ZNK" symbol CHARACTERS "3strEv", void name##Text(String* result, void** stream)) {  \
    copyText(result, (Buffer*)(stream + head));                                                    \
  }                                                                                                \
  SUBSTITUTE("_ZN" symbol CHARACTERS "3strE" A_STRING,                                             \
             void name##Set(void** stream, const String* text)) {                                  \
    Buffer* buffer = (Buffer*)(stream + head);                                                     \
    assign(&buffer->string, text->data, text->length);                                             \
    setText(buffer);                                                                               \
  }

STRING_STREAM(output, "St7__cxx1119basic_ostringstream", 1, Out, Out)
STRING_STREAM(input, "St7__cxx1119basic_istringstream", 2, In, In)
STRING_STREAM(both, "St7__cxx1118basic_stringstream", 3, In | Out, 0)
