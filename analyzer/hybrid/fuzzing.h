// Sets the fuzzer up for a program: builds its copy, and tells it the channels and the constants.
#pragma once

#include "analyzer/target/target.h"
#include "debugger/fuzzing/fuzzer.h"
#include "debugger/fuzzing/instrumented_copy.h"
#include "interp/state/inputs.h"

namespace breakpath::analyzer {

class Fuzzing {
public:
  /// All arguments must outlive it.
  Fuzzing(const Target& target, const debugger::Sources& sources, const suite::RunOptions& options,
          const Cancellation& cancellation);

  bool isBuilt() const { return isBuilt_; }
  /// A guess at the longest that one call of `build` takes.
  double secondsOfLargestUnit() const { return secondsOfLargestUnit_; }
  // These two throw UserError if there can be no fuzzing.
  void build();
  /// `inputs` tells the channels, of which there may be more each time.
  debugger::Fuzzer::Harvest takeTurn(const interp::Inputs& inputs);

  void give(const debugger::Input& input);

private:
  debugger::Fuzzer::Options options_;
  debugger::InstrumentedCopy copy_;
  double secondsOfLargestUnit_;
  bool isBuilt_ = false;
  std::optional<debugger::Fuzzer> fuzzer_;
  /// For a fuzzer that starts anew with other parts.
  std::vector<debugger::Input> corpus_;
};

} // namespace breakpath::analyzer
