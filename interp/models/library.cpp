#include "interp/models/library.h"

#include <unordered_map>

namespace breakpath::interp {
namespace {

using Index = std::unordered_map<std::string_view, const LibraryFunction*>;

Index makeIndex() {
  Index index;
  for (const auto& [title, rows] : librarySubjects()) {
    for (const LibraryFunction& row : rows) {
      for (std::string_view names = row.names; !names.empty();) {
        const std::string_view name = names.substr(0, names.find(' '));
        index.emplace(name, &row);
        names.remove_prefix(std::min(names.size(), name.size() + 1));
      }
    }
  }
  return index;
}

} // namespace

std::vector<LibrarySubject> librarySubjects() {
  return {
      {"Filling and copying", copyingFunctions()},
      {"Measuring and comparing", stringFunctions()},
      {"Searching and splitting", searchingFunctions()},
      {"Characters and the locale", characterFunctions()},
      {"Text to numbers", numberFunctions()},
      {"Integers", bitFunctions()},
      {"Floats", floatFunctions()},
      {"Mathematics", mathFunctions()},
      {"Allocation", allocationFunctions()},
      {"Sorting", sortingFunctions()},
      {"Input", inputFunctions()},
      {"Random numbers", randomFunctions()},
      {"Clocks and the process's number", clockFunctions()},
      {"The environment, files and sockets", channelFunctions()},
      {"Mappings", mappingFunctions()},
      {"The command line", commandLineFunctions()},
      {"Harnesses", harnessFunctions()},
      {"Scanning", scanningFunctions()},
      {"Output", outputFunctions()},
      {"Printing into memory", stringPrintingFunctions()},
      {"The standard streams", standardStreamFunctions()},
      {"Exits and jumps", controlFunctions()},
      {"C++: objects", cppObjectFunctions()},
      {"C++: preconditions", cppPreconditionFunctions()},
      {"C++: streams", cppStreamFunctions()},
      {"C++: exceptions", cppExceptionFunctions()},
      {"C++: what libstdc++ throws", cppThrowingFunctions()},
      {"Native, with a known effect", nativeFunctions()},
  };
}

const LibraryFunction* findLibraryFunction(std::string_view symbol) {
  static const Index index = makeIndex();
  const auto found = index.find(symbol);
  return found == index.end() ? nullptr : found->second;
}

} // namespace breakpath::interp
