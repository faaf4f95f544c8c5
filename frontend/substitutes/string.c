// The one member of std::string that is not taken from its header, which orders the addresses of
// unrelated objects. Most of those have none yet.
int __breakpath_same_object(const void* one, const void* other);

SUBSTITUTE("_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE11_M_disjunctEPKc",
           _Bool isApart(const String* string, const char* text)) {
  return !__breakpath_same_object(string->data, text) || text < string->data ||
         string->data + string->length < text;
}
