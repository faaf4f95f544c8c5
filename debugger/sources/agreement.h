// Holds the parsed sources against the binary. A source that was edited after the build, or parsed
// with other macros, would be misread without anyone noticing.
#pragma once

#include "debugger/sources/source_finder.h"

namespace breakpath::debugger {

struct Difference {
  std::filesystem::path file;
  uint32_t line = 0;
  std::string what;
};

struct Layout;

/// Looks for code without a statement, a statement without code, and calls that the source does not
/// make. It lets pass whatever a compiler may fold or add at -O0. With `byColumn`, code on the line
/// of a statement but outside its place is a difference too.
std::optional<Difference> compareCode(const Layout& layout, const Sources& sources,
                                      const Decoder& decoder, bool byColumn);

// Both throw UserError, with the file and line, at the first difference.

/// Checksums, functions and variables. `sources.debugInfo` must already be related to the program.
/// Gives, for each of the program's files, whether it may have been edited since the build.
std::vector<bool> checkDeclarations(const Sources& sources, const SourceFinder& finder,
                                    const SourceOptions& options);
/// The code of each function, which takes far longer.
void checkCode(const Sources& sources, const SourceOptions& options);

/// As loadSources(), but checkCode() is left to the caller.
Sources readSources(const std::shared_ptr<DebugInfo>& info, const SourceOptions& options);

} // namespace breakpath::debugger
