// Where the sources that the debug info names are today, and how they were compiled.
#pragma once

#include "debugger/binary/debug_info.h"
#include "debugger/sources.h"

namespace breakpath::debugger {

class SourceFinder {
public:
  SourceFinder(const DebugInfo& info, const SourceOptions& options);

  /// What to parse for each of `units`. Throws UserError if a source is missing.
  std::vector<frontend::SourceUnit> find(const std::vector<const DebugUnit*>& units);

  /// Where a file or folder of the build is now, by the source map and the moves seen so far.
  std::filesystem::path locate(const std::filesystem::path& recorded) const;

  /// Whether find() had a record of the macros of each unit.
  bool knowsMacros() const { return knowsMacros_; }

private:
  std::filesystem::path findSource(const DebugUnit& unit);
  std::optional<frontend::SourceUnit> findCommand(const DebugUnit& unit,
                                                  const std::filesystem::path& source) const;
  std::vector<std::string> relocated(std::vector<std::string> flags) const;
  std::vector<std::string> includeFlags(const DebugUnit& unit) const;

  const DebugInfo& info_;
  const SourceOptions& options_;
  std::filesystem::path binaryFolder_;
  /// Old and new prefixes: the user's, and then those that were worked out.
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> moves_;
  bool knowsMacros_ = true;
};

} // namespace breakpath::debugger
