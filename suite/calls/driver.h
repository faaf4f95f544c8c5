#pragma once

#include "debugger/driven_program.h"
#include "suite/calls/plan.h"

#include <map>

namespace breakpath::suite {

/// What the real process did in the call of one test.
struct CallResult {
  enum Ending : uint8_t { Returned, Threw, Exited };
  Ending ending = Returned;
  int exitStatus = 0;
  /// The bytes of each observation that was made, by its number.
  std::map<uint64_t, std::string> values;
};

/// How a run that starts at a function calls it.
struct Driver {
  CallPlan plan;
  /// By test. A suite that was read has them.
  std::map<std::string, CallResult> results;
  // A run has these.
  debugger::DrivenProgram program;
  /// Makes the same call, and prints the observations.
  std::filesystem::path observer;
};

} // namespace breakpath::suite
