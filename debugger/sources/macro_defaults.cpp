#include "debugger/sources/macro_defaults.h"

#include "support/files.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

/// Include guards and truth values are 0 or 1, and reserved names are the system's.
std::string firstDefaultIn(llvm::StringRef text) {
  const llvm::Regex pattern(
      "^ifndef[ \t]+([A-Za-z][A-Za-z0-9_]*)[ \t\r]*\n[ \t]*#[ \t]*define[ \t]+"
      "([A-Za-z0-9_]+)[ \t]+[(-]*([2-9]|[01][0-9xX])");
  constexpr size_t longestMatch = 256;
  for (size_t at = 0; (at = text.find("ifndef", at)) != llvm::StringRef::npos; ++at) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (pattern.match(text.substr(at, longestMatch), &parts) && parts[1] == parts[2])
      return parts[1].str();
  }
  return "";
}

} // namespace

void warnOfMacroDefaults(const ir::Program& program, const SourceOptions& options) {
  for (const ir::File& file : program.files) {
    // Only a file that Clang has read has a checksum.
    const std::string name =
        file.isSystemHeader || file.md5.empty() ? "" : firstDefaultIn(readFile(file.path));
    if (!name.empty() && options.warn)
      return options.warn(
          fmt::format("{} has a default for {}, and nothing records the macros of the build; if it "
                      "defined any, "
                      "give them with --cflags, or its compilation database with -p",
                      file.path, name));
  }
}

} // namespace breakpath::debugger
