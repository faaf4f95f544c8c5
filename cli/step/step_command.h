#pragma once

#include "debugger/input.h"
#include "suite/options.h"

#include <optional>

namespace breakpath::cli {

struct StepOptions {
  suite::RunOptions run;
  /// Of a test or a seed. The program is then started at once.
  std::optional<debugger::Input> input;
  bool goesToBug = false;
  /// Commands, one to a line.
  std::string script;
  bool showsTimes = false;
};

int stepCommand(StepOptions options);

} // namespace breakpath::cli
