// File streams are opened and closed natively. Each is a stream of so many words, and then a Buffer.
#define FILE_STREAM(name, symbol, head) \
  SUBSTITUTE("_ZNK" symbol "IcSt11char_traitsIcEE5rdbufEv", Buffer* name##Buffer(void** stream)) { \
    return (Buffer*)(stream + head); \
  } \
  SUBSTITUTE("_ZN" symbol "IcSt11char_traitsIcEE7is_openEv", _Bool name##IsOpen(void** stream)) { \
    return fileOf((Buffer*)(stream + head)) != NULL; \
  }

FILE_STREAM(outputFile, "St14basic_ofstream", 1)
FILE_STREAM(inputFile, "St14basic_ifstream", 2)
FILE_STREAM(bothFile, "St13basic_fstream", 3)
