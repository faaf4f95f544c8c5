// What a finding gets besides what its check knows.
#pragma once

#include "analyzer/observers/source_index.h"
#include "interp/state/state.h"
#include "suite/results.h"

namespace breakpath::analyzer {

/// A decision of the source in which input had a say.
struct Decision {
  ir::Location location;
  /// Such as "`row < 1`".
  std::string question;
  bool answer = false;
  /// State::nextSerial, which tells the calls that came before it.
  uint64_t serial = 0;
};

/// The decisions, and among them the calls, that lead to where `state` is.
std::vector<suite::Finding::Step> stepsTo(const interp::State& state,
                                          std::span<const Decision> decisions,
                                          const ir::Program& program, const SourceIndex& sources);

/// See Finding::sourceLine.
std::string sourceLineOf(const suite::Finding& finding);

} // namespace breakpath::analyzer
