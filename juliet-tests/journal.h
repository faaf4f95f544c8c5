// Lets a run go on after any interruption: each outcome is added to a file as soon as it is known.
// It is filed under a digest of all that it depends on, so a stale one is never used.
#pragma once

#include "juliet-tests/outcome.h"
#include "support/descriptor.h"

#include <filesystem>
#include <map>
#include <string>

namespace breakpath::juliet {

class Journal {
public:
  /// Claims `folder` for as long as it lives. Throws UserError if another run has it, or if it
  /// holds something else.
  explicit Journal(const std::filesystem::path& folder);

  const Outcome* find(const std::string& name, const std::string& digest) const;
  void add(const std::string& name, const std::string& digest, const Outcome& outcome);

private:
  void load();
  void append(const std::string& text) const;

  std::filesystem::path file_;
  Descriptor descriptor_;
  /// By name, the latest with its digest.
  std::map<std::string, std::pair<std::string, Outcome>> entries_;
};

} // namespace breakpath::juliet
