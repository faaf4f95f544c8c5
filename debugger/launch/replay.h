// Runs any build of the program on one input, with the runtime but with no debugger.
#pragma once

#include "debugger/launch/options.h"

namespace breakpath::debugger {

struct ReplayResult {
  /// Not zero if a signal ended the program.
  int signal = 0;
  int exitStatus = 0;
  bool sanitizerReport = false;
  bool hung = false;
};

/// The program's output goes to our own. Throws UserError if the program cannot be started, or
/// lacks the symbol of an input function.
ReplayResult replay(const LaunchOptions& options, const Input& input);

} // namespace breakpath::debugger
