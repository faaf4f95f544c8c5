#include "debugger/binary/producer.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <charconv>

namespace breakpath::debugger {

frontend::Compiler compilerOf(std::string_view producer) {
  return producer.starts_with("GNU ") ? frontend::Compiler::Gcc : frontend::Compiler::Clang;
}

std::string versionIn(std::string_view text) {
  // A vendor's own numbers stand in brackets.
  llvm::SmallVector<llvm::StringRef> parts;
  const llvm::Regex pattern("^([^(\n]|\\([^)]*\\))* ([0-9]+\\.[0-9]+(\\.[0-9]+)?)");
  return pattern.match(text.substr(0, std::min(text.find(" -"), text.find('\n'))), &parts)
             ? parts[2].str()
             : "";
}

int majorOf(std::string_view version) {
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return major;
}

std::vector<std::string> recordedFlags(std::string_view producer) {
  std::vector<std::string> flags;
  for (size_t at = producer.find(" -"); at < producer.size(); ++at) {
    if (producer[at] == ' ') {
      flags.emplace_back();
      continue;
    }
    if (producer[at] == '\\' && at + 1 < producer.size()) ++at;
    flags.back() += producer[at];
  }
  return flags;
}

void addMacroFlag(std::vector<std::string>& flags, std::string_view macro, bool defines) {
  if (macro.empty() || macro.starts_with("__")) return;
  const std::string name(macro.substr(0, macro.find(' ')));
  macro.remove_prefix(std::min(macro.size(), name.size() + 1));
  flags.push_back(defines ? "-D" + name + "=" + std::string(macro) : "-U" + name);
}

bool asksForOptimisation(const std::vector<std::string>& flags) {
  for (auto flag = flags.rbegin(); flag != flags.rend(); ++flag)
    if (flag->starts_with("-O")) return *flag != "-O0";
  return false;
}

} // namespace breakpath::debugger
