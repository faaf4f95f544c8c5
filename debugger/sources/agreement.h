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

/// Throws UserError, with the file and line, at the first difference. `sources.debugInfo` must
/// already be related to the program.
void checkAgreement(const Sources& sources, const SourceFinder& finder,
                    const SourceOptions& options);

} // namespace breakpath::debugger
