// Where the sources that the debug info names are today, and how they were compiled.
#pragma once

#include "debugger/binary/debug_info.h"
#include "debugger/sources.h"

#include <llvm/ADT/SetVector.h>

namespace breakpath::debugger {

class SourceFinder {
public:
  /// Throws UserError if the options name a compilation database that is not there. The search
  /// starts beside the binary, or beside its `origin` if we linked it from that.
  SourceFinder(const DebugInfo& info, const SourceOptions& options,
               const std::filesystem::path& origin = {});

  /// Throws UserError if it is missing. A source that has moved shows where the rest is now, so ask
  /// for all sources before anything else.
  std::filesystem::path findSource(const DebugUnit& unit);

  /// How the unit may have been compiled, the likeliest first: by each entry that a compilation
  /// database has for it, and last by what the debug info alone says. Throws as findSource() does.
  std::vector<frontend::SourceUnit> commandsFor(const DebugUnit& unit);

  /// Where a file or folder of the build is now, by the source map and the moves seen so far.
  std::filesystem::path locate(const std::filesystem::path& recorded) const;

private:
  using Folders = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;
  /// The include folders that one folder of the line tables suggests.
  struct Guesses {
    std::vector<std::string> own, nearby;
  };

  std::vector<frontend::SourceUnit> entriesFor(const DebugUnit& unit,
                                               const std::filesystem::path& source);
  std::vector<std::string> relocated(std::vector<std::string> flags) const;
  std::vector<std::string> includeFlags(const DebugUnit& unit);
  static Guesses guessesAt(const std::filesystem::path& folder);

  const DebugInfo& info_;
  const SourceOptions& options_;
  std::filesystem::path binaryFolder_;
  /// Old and new prefixes: the user's, and then those that were worked out.
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> moves_;
  std::map<std::filesystem::path, frontend::CompilationDatabase> databases_;
  /// Those of the line tables of all units.
  Folders allFolders_;
  /// They hold for this many `moves_`.
  std::map<std::string, Guesses> guesses_;
  size_t movesOfGuesses_ = 0;
};

/// How the user can supply flags, as in "give ... with --cflags". It asks for no -p that was given.
std::string howToGiveFlags(const SourceOptions& options);

} // namespace breakpath::debugger
