// Runs Clang's parser over one unit. Safe on several threads at once.
#pragma once

#include "frontend/cache/observed_files.h"
#include "frontend/lowering/link.h"
#include "frontend/parse.h"

#include <optional>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace breakpath::frontend {

/// Looks at a unit in place of the lowering.
class AstReader {
public:
  virtual ~AstReader() = default;
  /// Before each attempt to parse it.
  virtual void start(clang::Preprocessor& preprocessor) = 0;
  /// After the one that succeeds.
  virtual void read(clang::ASTContext& context) = 0;
};

/// For a thread that parses. Clang takes some 10 KiB for each of up to 2,048 brackets.
inline constexpr std::optional<unsigned> parserStackSize = 256 << 20;

// These two throw UserError, with Clang's first errors, if the unit does not parse.
LoweredUnit compile(const SourceUnit& unit, const ParseMonitor& monitor,
                    Observations& observations);
void readAst(const SourceUnit& unit, const ParseMonitor& monitor, AstReader& reader);

/// Those of the functions in frontend/substitutes that are wanted, with what they need.
LoweredUnit compileSubstitutes(const Names& wanted);

} // namespace breakpath::frontend
