// Runs Clang's parser over one unit. Safe on several threads at once.
#pragma once

#include "frontend/cache/observed_files.h"
#include "frontend/lowering/link.h"
#include "frontend/parse.h"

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

/// Throws UserError, with Clang's first errors, if the unit does not parse. With a reader, the
/// result is empty.
LoweredUnit compile(const SourceUnit& unit, const ParseMonitor& monitor, Observations& observations,
                    AstReader* reader = nullptr);

/// Those of the functions in frontend/substitutes that are wanted, with what they need.
LoweredUnit compileSubstitutes(const Names& wanted);

} // namespace breakpath::frontend
