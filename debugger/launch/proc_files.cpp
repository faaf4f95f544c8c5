#include "debugger/launch/proc_files.h"

#include "support/files.h"

namespace breakpath::debugger {

std::filesystem::path procPath(int pid, const std::filesystem::path& name) {
  return "/proc/" + std::to_string(pid) + "/" + name.string();
}

std::string readProcFile(int pid, const std::filesystem::path& name) {
  return readIfPossible(procPath(pid, name)).value_or("");
}

uint64_t numberAfter(const std::string& text, std::string_view label, int base) {
  for (size_t at = text.find(label); at != std::string::npos; at = text.find(label, at + 1))
    if (at == 0 || text[at - 1] == '\n')
      return std::strtoull(&text[at + label.size()], nullptr, base);
  return 0;
}

} // namespace breakpath::debugger
