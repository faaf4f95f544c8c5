// What the user is told of how a binary and its sources belong together.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace breakpath::debugger {

struct BuildNote {
  /// "copy", "native" or "found-flags".
  std::string kind;
  /// The module that was copied, or the source that the note is about.
  std::string file;
  std::string message;

  bool operator==(const BuildNote&) const = default;
};

/// A source that could not be shown to be what the binary was built from.
struct SourceMismatch {
  std::string file;
  /// Zero for the whole file.
  uint32_t line = 0;
  std::string message;
};

struct BuildReport {
  std::vector<BuildNote> notes;
  std::vector<SourceMismatch> mismatches;
};

} // namespace breakpath::debugger
