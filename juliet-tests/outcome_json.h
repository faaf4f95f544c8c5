// An outcome as JSON: from a forked analysis, in the journal, and in juliet.json.
#pragma once

#include "juliet-tests/outcome.h"
#include "suite/encoding/json.h"

namespace breakpath::juliet {

/// These write into an object that is open.
void writeAnalysis(llvm::json::OStream& json, const Analysis& analysis);
void writeOutcome(llvm::json::OStream& json, const Outcome& outcome);

/// Throws UserError if a field is missing.
Outcome readOutcome(const suite::Fields& fields);

} // namespace breakpath::juliet
