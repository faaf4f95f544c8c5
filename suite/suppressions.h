// Findings that the user knows and accepts. Each line of the file is an entry:
//
//   out-of-bounds-read parse_* src/json.c: reads the terminator, see ticket 41
//
// It names no line, so it holds when code moves.
#pragma once

#include "suite/results.h"

#include <filesystem>

namespace breakpath::suite {

class Suppressions {
public:
  /// With no name, it reads `.breakpath-suppress` if that is there. Throws UserError if the file
  /// cannot be read, or has a line that is no entry.
  explicit Suppressions(const std::filesystem::path& file);

  bool matches(const Finding& bug) const;
  /// Gives the finding the reason of the first entry that matches it, or none.
  void mark(Finding& bug) const;
  /// Marks all bugs, and lists the entries that match none.
  void mark(Results& results) const;

private:
  struct Entry {
    std::string kind, function, file, reason;
    /// Where it stands, and what it matches.
    std::string description;

    bool matches(const Finding& bug) const;
  };

  static Entry parse(std::string_view line, const std::string& place);

  std::vector<Entry> entries_;
};

} // namespace breakpath::suite
